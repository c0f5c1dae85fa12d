import { serve } from '../../mcp/server.ts';
import { Failure } from '../../workspace/failure.ts';
import { interruption } from '../signals.ts';

export async function mcp(): Promise<void> {
  try {
    await serve(process.env, interruption());
  } catch (error) {
    // sub-agents-mcp exits 1 on a bad configuration, and scripts around it may count on that.
    throw error instanceof Failure ? new Failure('no', error.message) : error;
  }
}
