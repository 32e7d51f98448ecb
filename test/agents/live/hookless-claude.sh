#!/bin/sh
# Stands for a release of Claude that ignores the hooks that it is given.
exec "$REAL_CLAUDE" --bare "$@"
