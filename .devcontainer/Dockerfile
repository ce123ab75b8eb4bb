# x86-64 Linux with 32-bit support, for a Mac or Windows. Untested.
# On an ARM machine it is emulated, so speeds mean little and gdb may not work.
FROM debian:12
RUN apt-get update && apt-get install -y --no-install-recommends gcc gcc-multilib make gdb valgrind
