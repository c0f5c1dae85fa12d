import type { FileContent } from '../formats/source.ts';
import type { Host } from '../workspace/hosts.ts';
import type { Blueprint, Placement } from './blueprint.ts';
import { renderForClaude } from './claude.ts';
import { renderForHost } from './hosts.ts';

/** The files that a host loads, by path below the install's root. Trials and delivery both take them from here. */
export function render(host: Host, blueprint: Blueprint, placement: Placement): FileContent[] {
  return host === 'claude' ? renderForClaude(blueprint, placement) : renderForHost(host, blueprint, placement);
}
