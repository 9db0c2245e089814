# make            the programs and libraries, in build/; installs nothing
# make demo       install missing packages, build, and open the explorer on a demo
# make test       install missing packages, build, and run the tests
# make install    honours PREFIX and DESTDIR
# docs/development.md has the rest: lint, bench, fuzz, the sanitizers.

VERSION := $(shell sed -n 's/.*GPUTRACE_VERSION "\(.*\)"/\1/p' trace/include/gputrace.h)
ABI     := 0

PREFIX     ?= /usr/local
BINDIR     ?= $(PREFIX)/bin
LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR    ?= $(PREFIX)/share
MANDIR     ?= $(DATADIR)/man

PKG_CONFIG ?= pkg-config
CFLAGS     ?= -O3 -g
JOBS       ?= $(shell getconf _NPROCESSORS_ONLN)

# SANITIZE=address,undefined or SANITIZE=thread builds in a folder of its own. WERROR=1 is for CI.
comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
SANITIZE_FLAGS := $(if $(SANITIZE),-O1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer -DGPUTRACE_PORTABLE)

package_flags = $(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null | sed 's/-I/-isystem /g; s/-D_XOPEN_SOURCE=[0-9]*//; s/-D_DEFAULT_SOURCE//')
package_libs  = $(shell $(PKG_CONFIG) --libs $(1) 2>/dev/null || echo $(2))
links = $(shell printf '$(1)' | $(CC) $(CPPFLAGS) $(LDFLAGS) -x c - -o /dev/null $(2) 2>/dev/null && echo 1)
hash := \#

# Without the Vulkan headers, everything that reads traces still builds.
VULKAN ?= $(call links,$(hash)include <vulkan/vulkan.h>\n$(hash)include <spirv/unified1/spirv.h>\nint main(void){return 0;})
VULKAN := $(VULKAN)
# Without libzip, a .npz is refused with a message that says so.
LIBZIP := $(call links,$(hash)include <zip.h>\nint main(void){return !zip_libzip_version();},$(call package_flags,libzip) $(call package_libs,libzip,-lzip))
XXH_DISPATCH := $(call links,$(hash)include <xxh_x86dispatch.h>\nint main(void){return !XXH3_64bits("", 0);},-lxxhash)

LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE -I. -Itrace/include -Igpu/include \
            $(if $(XXH_DISPATCH),-DHAVE_XXH_DISPATCH) $(if $(LIBZIP),-DHAVE_LIBZIP $(call package_flags,libzip)) \
            $(call package_flags,libcjson libzstd libxxhash ncursesw)
WARNINGS := -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes $(if $(WERROR),-Werror)
COMPILE   = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -ffp-contract=off -pthread $(CPPFLAGS) $(CFLAGS) $(SANITIZE_FLAGS)
LINK      = $(CC) -pthread $(CFLAGS) $(SANITIZE_FLAGS) $(LDFLAGS)
LIBS     := $(call package_libs,libcjson libzstd libxxhash,-lcjson -lzstd -lxxhash) $(if $(LIBZIP),$(call package_libs,libzip,-lzip)) -lm -ldl

ifeq ($(shell uname),Darwin)
LIBS    += -liconv
shared   = lib$(1).$(ABI).dylib
linkable = lib$(1).dylib
soname   = -dynamiclib -install_name $(LIBDIR)/$(1)
else
shared   = lib$(1).so.$(ABI)
linkable = lib$(1).so
soname   = -shared -Wl,-soname,$(1) -Wl,--version-script=packaging/exports.map -Wl,--no-undefined -Wl,-rpath,'$$ORIGIN'
endif

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
sources = $(wildcard $(foreach folder,$(1),$(folder)/*.c $(folder)/*/*.c $(folder)/*/*/*.c))
TRACE_SOURCES := $(call sources,trace)
CLI_SOURCES   := $(call sources,cli)
ifeq ($(VULKAN),1)
GPU_SOURCES := $(filter-out gpu/absent/% gpu/capture/layer/%,$(call sources,gpu))
LAYER       := $(if $(filter Linux,$(shell uname)),$(BUILD)/lib/gputrace/libVkLayer_gputrace.so)
LIBRARIES   := gputrace gputrace-vulkan
else
GPU_SOURCES := $(call sources,gpu/absent gpu/compile) gpu/run/replay_steps.c
LIBRARIES   := gputrace
endif
HOST_SOURCES := $(addprefix gpu/vulkan/,host_api.c debug_buffer.c context.c gpu_buffer.c functions.c)
KERNEL_HEADERS := $(addprefix gpu/include/gputrace.,glsl hlsl cuh cl metal)
EMBEDDED     := $(KERNEL_HEADERS) gpu/spirv/runtime/runtime.spv $(wildcard demo/kernels/* demo/recordings/*.zst) \
                $(wildcard $(addprefix cli/html/*.,html css js) cli/doctor/kernels/*.spv)
INTERNAL     := $(BUILD)/obj/internal.a
PROGRAMS     := $(BUILD)/bin/gputrace $(BUILD)/bin/gputrace-tui
SHARED       := $(foreach name,$(LIBRARIES),$(BUILD)/lib/$(call shared,$(name)))

.PHONY: all demo install uninstall clean headers runtime doctor-kernels grammar recordings python-native
.DELETE_ON_ERROR:

all: $(PROGRAMS) $(SHARED) $(LAYER)
ifneq ($(VULKAN),1)
	@echo "Built without the Vulkan and SPIR-V headers: traces can be read, but kernels cannot be run."
endif

# A change of flags rebuilds everything.
$(BUILD)/obj/flags: FORCE
	@mkdir -p $(@D)
	@printf '$(hash)include <$(subst $(comma),>\n$(hash)include <,cjson/cJSON.h,zstd.h,xxhash.h,curses.h)>\n' | \
	    $(CC) $(LANGUAGE) $(CPPFLAGS) -E - >/dev/null || \
	    { echo "A library is missing: run 'make demo' or 'scripts/install-packages.sh build'."; exit 1; }
	@echo '$(COMPILE) $(VULKAN)' | cmp -s - $@ || echo '$(COMPILE) $(VULKAN)' > $@
FORCE:

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/flags
	@mkdir -p $(@D)
	$(if $(V),,@echo "CC $<";)$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/obj/embedded.o: scripts/embed.sh $(EMBEDDED) $(BUILD)/obj/flags
	@scripts/embed.sh $(EMBEDDED) | $(COMPILE) -x c -c - -o $@

$(INTERNAL): $(call objects,$(TRACE_SOURCES) $(GPU_SOURCES) $(wildcard demo/*.c)) $(BUILD)/obj/embedded.o
	@$(RM) $@ && $(AR) qcs $@ $^

define link
@mkdir -p $(@D)
$(if $(V),,@echo "LD $@";)$(LINK) $(filter %.o,$^) $(1) $(filter %.a,$^) $(LIBS) -o $@
endef

$(BUILD)/bin/gputrace: $(call objects,$(CLI_SOURCES)) $(INTERNAL)
	$(call link)

$(BUILD)/bin/gputrace-tui: $(call objects,$(call sources,tui cli/common)) $(INTERNAL)
	$(call link,$(call package_libs,ncursesw,-lncurses))

$(BUILD)/lib/$(call shared,gputrace): $(call objects,$(TRACE_SOURCES))
	$(call link,$(call soname,$(@F)))
	@ln -sf $(@F) $(@D)/$(call linkable,gputrace)

$(BUILD)/lib/$(call shared,gputrace-vulkan): $(call objects,$(HOST_SOURCES) $(addprefix trace/base/,task.c memory.c wording.c)) \
                                             $(BUILD)/lib/$(call shared,gputrace)
	$(call link,$(call soname,$(@F)) -L$(@D) -lgputrace)
	@ln -sf $(@F) $(@D)/$(call linkable,gputrace-vulkan)

# It stays loaded, since it has a thread and an exit handler.
$(BUILD)/lib/gputrace/libVkLayer_gputrace.so: $(call objects,$(call sources,gpu/capture/layer)) $(INTERNAL)
	$(call link,-shared -Wl$(comma)-z$(comma)nodelete -Wl$(comma)--version-script=packaging/layer.map)

demo:
	@scripts/install-packages.sh build run
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@if [ -t 0 ] && [ -t 1 ]; then $(BUILD)/bin/gputrace-tui --demo; else \
	    $(BUILD)/bin/gputrace demo -o $(BUILD)/demo.bin && $(BUILD)/bin/gputrace summary $(BUILD)/demo.bin; fi

# ---- Installing ----

MAN_PAGES := $(notdir $(wildcard man/*.[1-9]))
man_path   = $(MANDIR)/man$(subst .,,$(suffix $(1)))/$(1)
HEADERS   := trace/include/gputrace.h $(KERNEL_HEADERS) $(if $(filter 1,$(VULKAN)),gpu/include/gputrace_vulkan.h)

# $(1) is `place` or `remove`, each of which takes a source, a destination and a mode.
define installed_files
$(foreach file,$(PROGRAMS),$(call $(1),$(file),$(BINDIR)/$(notdir $(file)),755))
$(foreach file,$(SHARED),$(call $(1),$(file),$(LIBDIR)/$(notdir $(file)),755))
$(foreach file,$(LAYER),$(call $(1),$(file),$(BINDIR)/../lib/gputrace/$(notdir $(file)),755))
$(foreach file,$(HEADERS),$(call $(1),$(file),$(INCLUDEDIR)/gputrace/$(notdir $(file)),644))
$(foreach page,$(MAN_PAGES),$(call $(1),man/$(page),$(call man_path,$(page)),644))
$(foreach name,$(LIBRARIES),$(call $(1),packaging/$(name).pc,$(LIBDIR)/pkgconfig/$(name).pc,644))
$(foreach name,gputrace gputrace-tui,$(call $(1),packaging/completion.bash,$(DATADIR)/bash-completion/completions/$(name),644))
$(call $(1),packaging/completion.zsh,$(DATADIR)/zsh/site-functions/_gputrace,644)
$(foreach file,$(wildcard docs/*.md docs/pictures/*.svg examples/*) LICENSE,$(call $(1),$(file),$(DATADIR)/doc/gputrace/$(file:docs/%=%),644))
endef

define place
@mkdir -p "$$(dirname "$(DESTDIR)$(2)")" && install -m $(3) $(1) "$(DESTDIR)$(2)" && echo "$(DESTDIR)$(2)"

endef

define remove
@$(RM) "$(DESTDIR)$(2)"

endef

install: all
	$(call installed_files,place)
	@$(foreach name,$(LIBRARIES),ln -sf $(call shared,$(name)) "$(DESTDIR)$(LIBDIR)/$(call linkable,$(name))" && \
	    sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
	    packaging/$(name).pc > "$(DESTDIR)$(LIBDIR)/pkgconfig/$(name).pc" &&) true

# setup.py calls this, with NATIVE set to a folder in the package. The library has one name there on every system.
python-native: $(BUILD)/lib/$(call shared,gputrace) $(PROGRAMS) $(LAYER)
	mkdir -p '$(NATIVE)/bin' '$(NATIVE)/lib/gputrace' '$(NATIVE)/include'
	cp $< '$(NATIVE)/lib/libgputrace.so' && cp $(PROGRAMS) '$(NATIVE)/bin' && cp $(KERNEL_HEADERS) '$(NATIVE)/include'
	$(if $(LAYER),cp $(LAYER) '$(NATIVE)/lib/gputrace')

uninstall:
	$(call installed_files,remove)
	@$(RM) $(foreach name,$(LIBRARIES),"$(DESTDIR)$(LIBDIR)/$(call linkable,$(name))")

clean:
	$(RM) -r build

# ---- Generated files that are committed ----

headers:
	for header in $(KERNEL_HEADERS); do scripts/assemble-header.sh $${header##*/} > $$header.tmp && mv $$header.tmp $$header || exit 1; done

RUNTIME_SOURCES := gpu/include/gputrace.glsl trace/model/hazard_layout.h \
                   $(addprefix gpu/capture/layer/,kernels/log_copier.comp memory/log_layout.h) \
                   $(sort $(wildcard $(addprefix gpu/spirv/runtime/,interface.h *.comp *.glsl)))

# It is tidied but not inlined, so that its functions can still be called.
runtime:
	glslc --target-env=vulkan1.0 -I . -I gpu/include gpu/spirv/runtime/runtime.comp -o - | spirv-opt --scalar-replacement \
	    --convert-local-access-chains --ssa-rewrite --simplify-instructions --eliminate-dead-code-aggressive \
	    --redundancy-elimination --compact-ids - -o gpu/spirv/runtime/runtime.spv
	glslc --target-env=vulkan1.0 -O -w -I . -mfmt=num gpu/capture/layer/kernels/log_copier.comp -o gpu/capture/layer/kernels/log_copier.inc
	cksum $(RUNTIME_SOURCES) > gpu/spirv/runtime/runtime.sum

doctor-kernels:
	scripts/doctor-kernels.sh

SPIRV_GRAMMAR ?= /usr/include/spirv/unified1/spirv.core.grammar.json

grammar:
	python3 scripts/spirv_grammar.py $(SPIRV_GRAMMAR) > gpu/spirv/core/grammar.tmp
	mv gpu/spirv/core/grammar.tmp gpu/spirv/core/grammar.inc

recordings: $(BUILD)/bin/gputrace
	for name in $(basename $(notdir $(wildcard demo/kernels/*))); do for fixed in "" -fixed; do \
	    $< demo $$name $${fixed:+--fixed} --device llvmpipe -o $(BUILD)/recording.bin && \
	    zstd -19 -q -f $(BUILD)/recording.bin -o demo/recordings/$$name$$fixed.bin.zst || exit 1; done; done

include tests/tests.mk tests/real/real.mk bench/bench.mk docs/pictures/pictures.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
