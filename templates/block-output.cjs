// Loaded into Gemini, which exits without waiting for its output.
process.stdout._handle?.setBlocking?.(true);
