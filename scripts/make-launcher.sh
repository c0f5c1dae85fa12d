#!/bin/sh
# Makes a Dock or menu launcher: make-launcher.sh [flags] <AppName> <dir>. `--help` lists the flags.
exec node "$(dirname -- "$0")/../bin/agentspawn" launcher "$@"
