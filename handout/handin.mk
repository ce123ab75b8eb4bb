# make handin     pack mm.c and your own headers into handin.tar
#   HANDINDIR=DIR   put them in your course's hand-in folder instead, as TEAM-VERSION-mm.c
#   TEAM=NAME       by default your login
#   VERSION=N       by default one more than your last

.PHONY: handin
handin: all
	@HANDINDIR=$(call quote,$(HANDINDIR)) TEAM=$(call quote,$(TEAM)) VERSION=$(call quote,$(VERSION)) \
		sh handin/handin.sh $(OBJ)/mm.d $(COURSE_HANDIN) $(COURSE_HELPERS)
