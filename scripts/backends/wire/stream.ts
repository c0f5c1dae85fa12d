/** One server-sent event. Google's have no name. */
export function formatEvent(event: Record<string, unknown>): string {
  return `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
}
