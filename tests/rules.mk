# make test       run the tests; SUITES="tests/NAME.test.sh ..." runs only those

.PHONY: test
test: all
	@CC=$(call quote,$(CC)) PORTABLE=$(if $(filter posix,$(BACK_END)),1,0) sh tests/run.sh $(SUITES)
