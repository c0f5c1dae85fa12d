/** Aborts on Ctrl-C, SIGTERM or a closed terminal, which then no longer end the process: the command cleans up first. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => controller.abort());
  return controller.signal;
}
