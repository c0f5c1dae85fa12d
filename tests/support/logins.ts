import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { put } from './pack.ts';

/** Points Codex at the scripted model. A model name that it does not know gets the plain set of tools. */
export function configureCodex(home, url) {
  const scripted = { name: 'scripted', base_url: `${url}/v1`, env_key: 'SCRIPTED_KEY', wire_api: 'responses' };
  const config = {
    model: 'scripted-model',
    model_provider: 'scripted',
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    features: { plugins: false, apps: false },
    model_providers: { scripted },
    // Otherwise its sandbox puts a .git in /tmp, which other tests take for a repository.
    sandbox_workspace_write: { exclude_slash_tmp: true },
  };
  return put(join(home, '.codex/config.toml'), stringify(config));
}

/** A named model saves Gemini the request in which it would choose one. */
export function configureGemini(home, more = {}) {
  return put(join(home, '.gemini/settings.json'), {
    model: { name: 'gemini-2.5-flash' },
    security: { auth: { selectedType: 'gemini-api-key' } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    ...more,
  });
}
