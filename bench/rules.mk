# make bench      measure speed and memory against their targets; BENCHES="bench/NAME.sh ..." for some

BENCHES ?= $(filter-out bench/lib.sh,$(sort $(wildcard bench/*.sh)))

.PHONY: bench
bench: all
	@status=0; for script in $(BENCHES); do \
		CC=$(call quote,$(CC)) sh "$$script" || status=1; echo; \
	done; exit $$status
