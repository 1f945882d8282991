# The C library and what is built on it. The top Makefile includes this.

LIBDIR     ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
GRCDIR     ?= $(PREFIX)/share/gnuradio/grc/blocks
PYTHONDIR  ?= $(shell $(PYTHON) $(CLIB)/python/site_dir.py '$(PREFIX)')

CLIB   := cmd/libmarginrx
SONAME := libmarginrx.so.0

# A cross compiler names its own target: `make lib CC=aarch64-linux-gnu-gcc` is enough.
MACHINE     = $(shell $(CC) -dumpmachine 2>/dev/null)
PROCESSOR   = $(firstword $(subst -, ,$(MACHINE)))
LIB_GOARCH  = $(or $(GOARCH),$(patsubst x86_64,amd64,$(patsubst aarch64,arm64,$(patsubst i%86,386,$(PROCESSOR:arm%=arm)))))
LIB        := $(BUILD)/$(or $(MACHINE),no-c-compiler)
LIB_BUILD   = CGO_ENABLED=1 CC='$(CC)' GOARCH=$(LIB_GOARCH) $(GO) build
STRICT     := -O2 -Wall -Wextra -Werror -pedantic

.PHONY: lib all install install-lib install-python liquid test-c test-python test-links bench-c bench-block

lib: ## build libmarginrx.so and .a, in .build/MACHINE; CC may be a cross compiler
	@test -n '$(MACHINE)' || { echo 'make lib needs a C compiler, and cannot run "$(CC)"' >&2; exit 1; }
	$(LIB_BUILD) -buildmode=c-archive -ldflags '-w $(STAMP)' -o $(LIB)/go.a ./$(CLIB)
	$(CC) -r -nostdlib -T $(CLIB)/archive.ld -o $(LIB)/marginrx.o -Wl,--whole-archive $(LIB)/go.a
	rm -f $(LIB)/libmarginrx.a
	"$$($(CC) -print-prog-name=ar)" rcsD $(LIB)/libmarginrx.a $(LIB)/marginrx.o
	$(LIB_BUILD) -buildmode=c-shared -o $(LIB)/$(SONAME) \
		-ldflags '-w $(STAMP) -extldflags "-Wl,-soname,$(SONAME) -Wl,--version-script=$(CURDIR)/$(CLIB)/exports.map"' ./$(CLIB)
	ln -sf $(SONAME) $(LIB)/libmarginrx.so
	rm -f $(LIB)/libmarginrx*.h $(LIB)/go.h $(LIB)/marginrx.o
	echo '$(or $(VERSION:v%=%),0)' >$(LIB)/version

all: lib ## build everything that install installs
	GOARCH=$(LIB_GOARCH) $(COMMAND) -o $(LIB)/marginrx ./cmd/marginrx

# Go is often missing from the PATH of `sudo make install`, which then takes what `make all` built.
HAVE_GO := $(shell command -v $(GO))

install: $(if $(HAVE_GO),all) install-lib install-python ## install the command, C library and GNU Radio block under DESTDIR and PREFIX
	install -D $(LIB)/marginrx '$(DESTDIR)$(PREFIX)/bin/marginrx'

install-lib: $(if $(HAVE_GO),lib) ## install the C library alone
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' $(CLIB)/include/marginrx.h
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(LIB)/libmarginrx.a $(LIB)/$(SONAME)
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libmarginrx.so'
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig'
	sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e "s|@VERSION@|$$(cat $(LIB)/version)|" $(CLIB)/marginrx.pc.in >'$(DESTDIR)$(LIBDIR)/pkgconfig/marginrx.pc'
	chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/marginrx.pc'

# The package finds its library through a link, so neither ldconfig nor LD_LIBRARY_PATH is needed.
install-python: install-lib
ifeq ($(shell command -v $(PYTHON)),)
	@echo 'no $(PYTHON): leaving out the Python package and the GNU Radio block'
else
	install -D -m 644 -t '$(DESTDIR)$(PYTHONDIR)/marginrx' $(CLIB)/python/marginrx/*.py $(CLIB)/python/marginrx/py.typed
	ln -sfr '$(DESTDIR)$(LIBDIR)/$(SONAME)' '$(DESTDIR)$(PYTHONDIR)/marginrx/$(SONAME)'
	install -D -m 644 -t '$(DESTDIR)$(GRCDIR)' $(CLIB)/gnuradio/*.block.yml
endif

LINK = -I$(CLIB)/include -L$(LIB) -lmarginrx -Wl,--enable-new-dtags,-rpath,'$$ORIGIN' -lm

liquid: lib ## build the worked liquid-dsp transmitter and receiver
	$(CC) $(STRICT) -o $(LIB)/liquid-transmitter $(CLIB)/liquid/transmitter.c $(CLIB)/liquid/frame.c -lliquid -lm
	$(CC) $(STRICT) -o $(LIB)/liquid-receiver $(CLIB)/liquid/receiver.c $(CLIB)/liquid/frame.c -lliquid $(LINK)

# RUN runs a cross compiler's output, as in RUN='qemu-arm -L /usr/arm-linux-gnueabihf'.
STAGE = $(abspath $(LIB))/stage
STAGED = PKG_CONFIG_SYSROOT_DIR=$(STAGE) PKG_CONFIG_LIBDIR=$(STAGE)/opt/marginrx/lib/pkgconfig pkg-config marginrx
PROCESS = CC='$(CC) $(STRICT)' RUN='$(RUN)' $(CLIB)/tests/process.sh
test-c: ## install the C library in a scratch folder, and test it from C, shared and static
	rm -rf $(STAGE)
	$(MAKE) install-lib DESTDIR=$(STAGE) PREFIX=/opt/marginrx
	$(CC) -std=c99 $(STRICT) -pthread -o $(LIB)/api-shared $(CLIB)/tests/api.c $$($(STAGED) --cflags --libs)
	$(CC) -std=c99 $(STRICT) -static -o $(LIB)/api-static $(CLIB)/tests/api.c $$($(STAGED) --cflags --libs --static)
	LD_LIBRARY_PATH=$(STAGE)/opt/marginrx/lib $(RUN) $(LIB)/api-shared
	$(RUN) $(LIB)/api-static
	$(CC) -std=c99 $(STRICT) -o $(LIB)/api-ofdm $(CLIB)/tests/ofdm.c $$($(STAGED) --cflags --libs) -lm
	LD_LIBRARY_PATH=$(STAGE)/opt/marginrx/lib $(RUN) $(LIB)/api-ofdm
	LD_LIBRARY_PATH=$(STAGE)/opt/marginrx/lib $(PROCESS) $(LIB)/process-shared $$($(STAGED) --cflags --libs)
	$(PROCESS) $(LIB)/process-static -static $$($(STAGED) --cflags --libs --static)

WITH_PYTHON = cd $(CLIB)/tests && PYTHONPATH=$(CURDIR)/$(CLIB)/python \
	MARGINRX_LIBRARY=$(abspath $(LIB))/$(SONAME) $(PYTHON)
UNITTEST = $(WITH_PYTHON) -m unittest

test-python: lib ## test the NumPy layer and the GNU Radio blocks
	$(UNITTEST) test_receiver test_framer test_block test_block_framing test_ofdm test_ofdm_block

test-links: liquid ## count bit errors after FEC in the liquid-dsp and GNU Radio receivers, against a baseline
	$(CC) $(STRICT) -shared -fPIC -o $(LIB)/euclid.so $(CLIB)/tests/euclid.c $(LINK) -ldl
	$(UNITTEST) test_links

bench-c: lib ## time blocks through C beside the same blocks in Go
	$(CC) $(STRICT) -o $(LIB)/speed $(CLIB)/tests/speed.c $(LINK)
	MARGINRX_SPEED=$(abspath $(LIB))/speed $(GO) test -tags integration -run '^$$' -bench ThroughC -benchtime 500ms ./$(CLIB)

bench-block: lib ## time the GNU Radio block beside Constellation Decoder, and the framer beside the receiver
	$(WITH_PYTHON) block_speed.py $(BENCH)
	$(GO) test -run '^$$' -bench Overhead -benchtime 200x ./receiver/framer
