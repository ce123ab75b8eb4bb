# make traces     regenerate the synthetic traces

GENERATED_TRACES := short1-bal short2-bal coalesce pairs random powerlaw phases realloc-grow \
	realloc-shrink trees strings

.PHONY: traces
traces: $(DRIVER)
	for name in $(GENERATED_TRACES); do \
		$(dir $(DRIVER))$(notdir $(DRIVER)) gen $$name -o traces/$$name.rep || exit; \
	done
