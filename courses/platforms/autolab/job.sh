#!/bin/sh
# job.sh SECONDS: grades the file that Autolab put in this folder, and prints the result last.
set -u
job=$(pwd)
rm -rf lab/submission lab/out
mkdir lab/submission
for file in *; do
    case $file in
    Makefile | autograde-Makefile | autograde.tar | lab) ;;
    *) cp -RP "./$file" lab/submission ;;
    esac
done

sh lab/autograde.sh "$job/lab/submission" "$job/lab/out" "$1" >lab/log 2>&1 || cat lab/log
cat lab/out/platform-result 2>/dev/null || cat lab/fallback
