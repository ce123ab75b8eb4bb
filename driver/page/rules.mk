# The page is compiled in: its style and scripts are put where page.html names them, and the whole
# becomes a list of bytes. The scripts share one scope, in this order.
PAGE_SCRIPTS := $(addprefix driver/page/,$(addsuffix .js,\
	dom table traces stores waste time history canvas panel pointing explorer charts run comparison class stats main))

$(OBJ)/driver/report/html.o: $(OBJ)/page_bytes.h
$(OBJ)/page_bytes.h: driver/page/page.html driver/page/page.css $(PAGE_SCRIPTS) driver/page/rules.mk
	@mkdir -p $(@D)
	@sed -e '/^<style>$$/r driver/page/page.css' \
		$(foreach script,$(PAGE_SCRIPTS),-e '/^<script>"use strict";$$/r $(script)') $< | \
		od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@
