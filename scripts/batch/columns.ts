import { findColumn } from '../formats/table.ts';

/** `answer`, unless the table has such a column already. */
export function nameNewColumn(columns: string[], name: string): string {
  return findColumn(columns, name) ? nameNewColumn(columns, `agent_${name}`) : name;
}
