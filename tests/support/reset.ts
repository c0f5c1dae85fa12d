// Test files share a worker, so that libraries load once. Each file still gets fresh modules of ours and no stubs.
import { afterAll, vi } from 'vitest';

vi.resetModules();

afterAll(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  vi.useRealTimers();
});
