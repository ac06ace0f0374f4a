#!/bin/sh
exec ${TESTBED:+"$TESTBED"} python3 -B -m unittest "$@"
