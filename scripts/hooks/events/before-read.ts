import { failOpen } from '../protocol.ts';
import { decideExportPath } from '../review.ts';

// This fails open, since a row that is read all the same is found in the conversation's record, and counts as seen.
failOpen(({ cwd, tool_input }) => {
  const path = tool_input?.file_path ?? tool_input?.path;
  return path ? decideExportPath(cwd, path) : {};
});
