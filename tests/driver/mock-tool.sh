#!/bin/sh
# Stands in for one of rucc's tools through a symbolic link, and runs the script beside that link.
# The script sees the file of -o as $output.
output=/dev/stdout
[ "$1" = -o ] && output=$2
. "$0.sh"
