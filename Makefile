# make            build ./mdriver
#   BITS=32       as 32-bit code, like the 2002 handout
#   CFLAGS=...    with more flags, such as -DALIGNMENT=16
#   DEBUG=1       with mm.c unoptimized in the driver, for gdb; the score is not affected
#   PORTABLE=1    with the plain POSIX back end, which any system but Linux gets anyway
# make clean
# Each folder with targets of its own describes them in its rules.mk.

BUILD ?= build
DRIVER ?= mdriver

# The compiler's target, which need not be this machine. A macro that it lacks stays as it is.
TARGET := $(shell echo '__SIZEOF_POINTER__ __linux__ __APPLE__ __clang__' | $(CC) -E -P -x c -)
NATIVE_BITS := $(if $(filter 4,$(TARGET)),32,64)
BACK_END := $(if $(filter __linux__,$(TARGET))$(filter-out 0,$(PORTABLE)),posix,linux)
# The runner restores its variables between timed replays, and must not undo the loader's work.
BIND_NOW := -Wl,-z,now
LINK_FLAGS := -lm $(if $(filter __APPLE__,$(TARGET)),$(BIND_NOW))
BITS ?= $(NATIVE_BITS)
ifeq ($(filter 32 64,$(BITS)),)
$(error BITS must be 32 or 64)
endif
WORD_FLAG := $(if $(filter $(NATIVE_BITS),$(BITS)),,-m$(BITS))

OPTIMIZE_FLAGS := -O2 -g
# Allocators get these, here and when mdriver builds one. What older compilers only warned about
# stays a warning. With DWARF 5, addr2line 2.40 gives a header's lines as the source file's.
ALLOCATOR_FLAGS := -std=gnu11 -gdwarf-4 -Wall -Wno-error=implicit-function-declaration \
	-Wno-error=implicit-int -Wno-error=int-conversion -Wno-error=incompatible-pointer-types \
	-Wno-error=return-type
# gcc needs this too from version 14 on, and complains of it before.
PERMISSIVE_FLAG := -fpermissive
IF_PERMISSIVE := $(shell $(CC) -Werror $(PERMISSIVE_FLAG) -E -xc /dev/null >/dev/null 2>&1 && echo $(PERMISSIVE_FLAG))
# Unoptimized, a plain `inline` function links only by the gnu89 rules.
DEBUG_FLAGS := -O0 -g3 -fgnu89-inline
# With -g3 alone, clang does not tell the debugger of macros.
MACRO_FLAG := $(if $(filter __clang__,$(TARGET)),,-fdebug-macro)
LAB_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I.
WARNINGS ?= -Wall -Wextra

ANNOUNCE := $(if $(findstring s,$(firstword -$(MAKEFLAGS))),:,echo)
COMPILE_FLAGS = $(WORD_FLAG) $(OPTIMIZE_FLAGS) $(CPPFLAGS) $(CFLAGS)
COMPILE = $(CC) $(COMPILE_FLAGS)
OBJ := $(BUILD)/obj$(BITS)
DRIVER_SOURCES := $(wildcard driver/*/*.c)
RUNNER_SOURCES := memlib.c $(wildcard runner/*.c) runner/os/$(BACK_END).c
SOURCES := mdriver.c $(DRIVER_SOURCES) $(wildcard driver/os/$(BACK_END)/*.c) \
	$(filter-out runner/main.c runner/instrument.c,$(RUNNER_SOURCES))
OBJECTS := $(SOURCES:%.c=$(OBJ)/%.o)

# mdriver builds mm.c for itself, as it does any allocator, and scores that. The copy that is linked
# in is for gdb, valgrind, sanitizers and profilers, and has the interface that mm.c shows.
# A handout says in course.mk what its course needs.
-include course.mk
MM_TEXT := LC_ALL=C tr -s '[:space:]' ' ' <mm.c | LC_ALL=C
MM_INTERFACE := $(or $(COURSE_INTERFACE),$(shell if $(MM_TEXT) grep -aEq '[bB]ool mm_init[^_a-z]'; then echo cmu16; \
	elif ! $(MM_TEXT) grep -aq 'int mm_init[^_a-z]' && $(MM_TEXT) grep -aEq '[bB]ool myinit[^_a-z]'; then echo stanford; \
	elif ! $(MM_TEXT) grep -aq 'define malloc '; then echo classic; \
	elif $(MM_TEXT) grep -aEq 'define ALIGNMENT |ALIGNMENT ?=[^=]|"config\.h"' || ! grep -aqw ALIGNMENT mm.c; then echo cmu14; \
	else echo wroclaw; fi))
MM_CHECKER := $(shell $(MM_TEXT) sed -En 's/.*(int|void) mm_checkheap[^_a-z].*/\1/p')
MM_FLAGS := $(COURSE_FLAGS) $(COURSE_ALIGNMENT:%=-DCOURSE_ALIGNMENT=%) -I. -Icourses/include \
	$(MM_CHECKER:%=-DMM_CHECKHEAP_TYPE=%) \
	$(addprefix -include ,$(wildcard courses/include/$(MM_INTERFACE)/prelude.h))
# CMU's later labs compile with clang, which takes some code that gcc refuses.
ifeq ($(MM_INTERFACE),cmu16)
MM_REFUSED := $(shell $(CC) $(MM_FLAGS) $(CPPFLAGS) $(CFLAGS) -fsyntax-only mm.c 2>/dev/null || echo yes)
MM_CC := $(if $(MM_REFUSED),$(shell IFS=:; ls $$PATH 2>/dev/null | grep -Ex 'clang(-[0-9]+)?' | sort | sed -n 1p))
$(if $(MM_REFUSED),$(if $(MM_CC),,$(info If mm.c is for CMU's lab, install clang: the course compiles with it.)))
endif
MM_CC := $(or $(if $(COURSE_CC),$(shell command -v $(COURSE_CC))),$(MM_CC))
# A helper is linked in if mm.c includes its header, and not the helper itself.
MM_HELPERS := $(wildcard $(if $(COURSE_INTERFACE),$(COURSE_HELPERS),list.c))
MM_NEEDS := $(if $(MM_HELPERS),$(notdir $(shell $(CC) $(MM_FLAGS) $(CPPFLAGS) $(CFLAGS) -MM mm.c 2>/dev/null)))
is_needed = $(if $(filter $(1),$(MM_NEEDS)),,$(filter $(1:.c=.h),$(MM_NEEDS)))
MM_OBJECTS := $(addprefix $(OBJ)/,$(patsubst %.c,%.o,mm.c \
	$(foreach helper,$(MM_HELPERS),$(if $(call is_needed,$(notdir $(helper))),$(helper)))))
IF_DEBUG := $(if $(filter-out 0,$(DEBUG)),$(DEBUG_FLAGS) $(MACRO_FLAG))
PROFILERS := $(filter -p -pg --coverage -fprofile-arcs -fprofile-generate -ftest-coverage,$(CFLAGS))
SANITIZERS := $(filter -fsanitize% -fno-sanitize%,$(CFLAGS))
MM_CFLAGS := $(filter-out $(PROFILERS) $(SANITIZERS) -m32 -m64 -flto%,$(CPPFLAGS) $(CFLAGS))
MM_LDFLAGS := $(filter-out $(PROFILERS) $(SANITIZERS) -m32 -m64,$(LDFLAGS) $(filter -no-pie,$(CFLAGS)))

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
all: $(DRIVER) $(OBJ)/runner32.o $(OBJ)/runner64.o

$(DRIVER): $(OBJECTS) $(MM_OBJECTS) $(BUILD)/link.flags
	@$(ANNOUNCE) "  LD $@"
	@$(COMPILE) $(LDFLAGS) $(filter %.o,$^) -o $@ $(LINK_FLAGS) -ldl
	@cat mm.c >$(OBJ)/linked.c

$(OBJ)/%.o: %.c $(OBJ)/lab.flags
	@mkdir -p $(@D)
	@$(ANNOUNCE) "  CC $<"
	@$(COMPILE) $(LAB_FLAGS) $(WARNINGS) -I$(OBJ) -MMD -MP -c $< -o $@

$(MM_OBJECTS): $(OBJ)/%.o: %.c $(OBJ)/mm.flags | $(OBJ)/lab.flags
	@mkdir -p $(@D)
	@for file in $< mm.h; do case $$(od -An -tx1 -N2 $$file | tr -d ' ') in fffe | feff | 00?? | ??00) \
		echo "$$file is saved as UTF-16, which compilers cannot read; save it as UTF-8" >&2; exit 1;; esac; done
	$(or $(MM_CC),$(CC)) $(COMPILE_FLAGS) $(ALLOCATOR_FLAGS) $(IF_PERMISSIVE) $(IF_DEBUG) $(MM_FLAGS) -MMD -MP -c $< -o $@

# What mdriver links an allocator with, at each word size. This spares its first run a wait.
$(OBJ)/runner32.o $(OBJ)/runner64.o: $(OBJ)/runner%.o: $(RUNNER_SOURCES) $(wildcard runner/*.h runner/os/*.h) memlib.h config.h $(OBJ)/lab.flags
	@$(CC) $(addprefix -m,$(filter-out $(NATIVE_BITS),$*)) $(OPTIMIZE_FLAGS) $(LAB_FLAGS) \
		-r -nostdlib $(filter %.c,$^) -o $@ 2>/dev/null || : >$@

# A .flags file changes only when its text does, so that a new setting rebuilds what it affects.
quote = '$(subst ','\'',$(1))'
remember = mkdir -p $(@D) && printf '%s\n' $(1) >$@.new && \
	if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(OBJ)/lab.flags: FORCE
ifneq ($(WORD_FLAG),)
	$(if $(shell mkdir -p $(OBJ) && printf '\043include <errno.h>\nint main(void) { return errno; }' | \
		$(CC) $(WORD_FLAG) -x c - -o $(OBJ)/probe 2>/dev/null && echo works),,\
		$(error $(CC) cannot build $(BITS)-bit programs: install gcc-multilib (Fedora: glibc-devel.i686)))
endif
	@$(call remember,$(call quote,$(COMPILE) $(LAB_FLAGS) $(WARNINGS) $(BACK_END)))

# The checksum catches an mm.c that was copied in with an older date.
$(OBJ)/mm.flags: FORCE
	@$(call remember,$(call quote,$(COMPILE) $(ALLOCATOR_FLAGS) $(DEBUG) $(MM_FLAGS)) "$$(cksum mm.c)")

$(BUILD)/link.flags: FORCE
	@$(call remember,$(call quote,$(COMPILE) $(LDFLAGS) $(OBJECTS) $(MM_OBJECTS)))

# How mdriver builds other allocators.
$(OBJ)/driver/toolchain/toolchain.o: $(OBJ)/toolchain_defaults.h
$(OBJ)/toolchain_defaults.h: FORCE
	@$(call remember,$(foreach name,CC OPTIMIZE_FLAGS ALLOCATOR_FLAGS PERMISSIVE_FLAG DEBUG_FLAGS LAB_FLAGS NATIVE_BITS OBJ \
		MACRO_FLAG BACK_END LINK_FLAGS COURSE_ALIGNMENT MM_INTERFACE MM_CFLAGS MM_LDFLAGS IF_DEBUG PROFILERS SANITIZERS,\
		$(call quote,$(DEFINE) MAKE_$(name) "$(subst ",\",$($(name)))")))
DEFINE := \#define

-include $(OBJECTS:.o=.d) $(MM_OBJECTS:.o=.d)
-include $(wildcard */rules.mk driver/*/rules.mk)

clean:
	rm -f $(call quote,$(DRIVER))
	! cd $(call quote,$(BUILD)) 2>/dev/null || rm -rf obj32 obj64 *.flags libmm.a libmm-*.so
	@rmdir $(call quote,$(BUILD)) 2>/dev/null || :
