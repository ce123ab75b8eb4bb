# make test       run the tests; SUITES="tests/NAME.test.sh ..." runs only those

.PHONY: test
test: all
	@CC=$(call quote,$(CC)) sh tests/run.sh $(SUITES)
