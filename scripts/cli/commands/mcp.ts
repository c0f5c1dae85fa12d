import { serve } from '../../mcp/server.ts';
import { interruption } from '../signals.ts';

export function mcp(): Promise<void> {
  return serve(process.env, interruption());
}
