# make lib        build libmm.a and libmm-preload.so in $(BUILD); see docs/library.md
#   MM=FILE       the allocator in both; by default mm.c in the first and hybrid in the second

OBJCOPY ?= objcopy
ARCHIVE_MM := $(or $(MM),mm.c)
PRELOAD_MM := $(or $(MM),variants/hybrid.c)
LIB_OBJ := $(OBJ)/lib
RECORDER := $(BUILD)/libmm-record.so

REQUIRED_NAMES := mm_init mm_malloc mm_free mm_realloc
PUBLIC_NAMES := $(REQUIRED_NAMES) mm_calloc mm_checkheap mm_usable_size mm_garbage_collect \
	mem_init mem_init_sized mem_deinit mem_reset_brk mem_sbrk mem_heap_lo mem_heap_hi mem_heapsize \
	mem_pagesize
PRELOAD_SOURCES := $(addprefix preload/,malloc.c derived.c mapped.c pages.c lock.c)
LOCKED_SOURCES := $(addprefix preload/locked/,heap.c boxes.c region.c)
PRELOAD_HEADERS := $(wildcard preload/*.h preload/*/*.h) mm.h memlib.h

# What is loaded into other programs cannot be static or bring a sanitizer's malloc with it. With
# builtins, the compiler would turn calloc's own malloc and memset into a call to calloc.
loadable = $(filter-out -fsanitize% -static% -pie -no-pie,$(1)) -fPIC -fvisibility=hidden
SHARED_FLAGS = $(LAB_FLAGS) $(WARNINGS) -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free \
	-fno-builtin-realloc -shared -pthread -Wl,-z,now,-z,defs

# Makes every other name in an object private. 32-bit x86 code shares its thunks by name.
keep_public = $(OBJCOPY) -w $(PUBLIC_NAMES:%=-G %) -G '__x86.get_pc_thunk.*' $(1)

# $(call compile_allocator,SOURCE,COMPILER,OBJECT), and the text that changes when it must rerun.
compile_allocator = $(2) $(ALLOCATOR_FLAGS) -fno-common -fno-lto -I. -c $(call quote,$(1)) -o $(3) && \
	for name in $(REQUIRED_NAMES); do nm -g $(3) | grep -q " [TW] $$name$$" || \
		{ echo $(call quote,$(1)) "does not define $$name" >&2; exit 1; }; done
describe_allocator = test -f $(call quote,$(1)) || \
		{ echo "MM must name a C file; there is no" $(call quote,$(1)) >&2; exit 1; }; \
	$(call remember,$(call quote,$(2) $(ALLOCATOR_FLAGS) $(WARNINGS) $(LDFLAGS) $(1)) \
		"$$($(2) -w -E -I. $(call quote,$(1)) 2>&1 | cksum)")

.PHONY: lib
lib: $(BUILD)/libmm.a $(BUILD)/libmm-preload.so

ARCHIVE_CC = $(COMPILE) -fPIC -fno-semantic-interposition -fno-lto

$(BUILD)/archive.flags: FORCE | $(OBJ)/lab.flags
	@$(call describe_allocator,$(ARCHIVE_MM),$(ARCHIVE_CC))

$(BUILD)/libmm.a: $(BUILD)/archive.flags memlib.c preload/default_calloc.c $(wildcard *.h) \
		runner/memlib_hooks.h
	@$(ANNOUNCE) "  AR $@ with" $(call quote,$(ARCHIVE_MM))
	@mkdir -p $(LIB_OBJ) && rm -f $@
	@$(call compile_allocator,$(ARCHIVE_MM),$(ARCHIVE_CC),$(LIB_OBJ)/archive_mm.o)
	@$(call keep_public,$(LIB_OBJ)/archive_mm.o)
	@$(ARCHIVE_CC) $(LAB_FLAGS) $(WARNINGS) -c memlib.c -o $(LIB_OBJ)/memlib.o
	@$(ARCHIVE_CC) $(LAB_FLAGS) $(WARNINGS) -c preload/default_calloc.c -o $(LIB_OBJ)/calloc.o
	@$(call keep_public,$(LIB_OBJ)/memlib.o)
	@$(AR) rcs $@ $(addprefix $(LIB_OBJ)/,archive_mm.o memlib.o calloc.o)

PRELOAD_CC = $(call loadable,$(COMPILE)) -UALIGNMENT -DALIGNMENT=16
# The library calls its own functions directly, and stays loaded, since exiting threads call it.
PRELOAD_FLAGS := -ffunction-sections -Wl,--gc-sections,-Bsymbolic-functions,-z,initfirst,-z,nodelete

$(BUILD)/preload.flags: FORCE | $(OBJ)/lab.flags
	@$(call describe_allocator,$(PRELOAD_MM),$(PRELOAD_CC))

$(BUILD)/libmm-preload.so: $(BUILD)/preload.flags $(PRELOAD_SOURCES) $(PRELOAD_HEADERS) $(wildcard preload/*/*.c)
	@$(ANNOUNCE) "  LD $@ with" $(call quote,$(PRELOAD_MM))
	@mkdir -p $(LIB_OBJ) && rm -f $@
	@$(call compile_allocator,$(PRELOAD_MM),$(PRELOAD_CC),$(LIB_OBJ)/preload_mm.o)
	@$(call keep_public,$(LIB_OBJ)/preload_mm.o)
	@$(PRELOAD_CC) $(LAB_FLAGS) $(WARNINGS) -pie preload/locked/probe.c preload/locked/region.c \
		preload/pages.c $(LIB_OBJ)/preload_mm.o -o $(LIB_OBJ)/probe -lm
	@suited=$$($(LIB_OBJ)/probe) && [ -n "$$suited" ] || { \
		echo $(call quote,$(PRELOAD_MM)) "cannot serve as malloc at $(BITS) bits;" \
			"./mdriver --bits $(BITS) --allocator FILE explains most faults" >&2; exit 1; }; \
	if [ $(call quote,$(PRELOAD_MM)) -ef variants/hybrid.c ]; then set -- preload/threaded/heap.c; \
	else set -- $$suited $(LOCKED_SOURCES) $(LIB_OBJ)/preload_mm.o; fi; \
	$(PRELOAD_CC) $(SHARED_FLAGS) $(call loadable,$(LDFLAGS)) $(PRELOAD_FLAGS) \
		"$$@" $(PRELOAD_SOURCES) -o $@ -Wl,--as-needed -lm

# The recorder has the word size of the programs on this machine, whatever the driver's is.
RECORDER_CC = $(call loadable,$(CC) $(OPTIMIZE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)) $(SHARED_FLAGS)

$(DRIVER): | $(if $(filter linux,$(BACK_END)),$(RECORDER))

$(BUILD)/recorder.flags: FORCE
	@$(call remember,$(call quote,$(RECORDER_CC)))

$(RECORDER): $(BUILD)/recorder.flags preload/recorder.c preload/derived.c $(PRELOAD_HEADERS)
	@$(ANNOUNCE) "  LD $@"
	@$(RECORDER_CC) $(filter %.c,$^) -o $@ -ldl
