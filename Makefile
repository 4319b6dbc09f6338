PREFIX ?= /usr/local
BINARY ?= target/release/cverify
# The Z3 that the binary loads, under the name by which it asks for it.
Z3 = $(shell ldd $(BINARY) | sed -n '/libz3/{s/.* => //;s/ [^ ]*$$//;p}')
RELEASE = cverify-$(word 2,$(shell $(BINARY) --version))-$(shell uname -m)-linux

.PHONY: build test lint demo bench install uninstall dist

build:
	cargo build --release --locked

test:
	cargo test --workspace --locked --no-fail-fast
	tests/sarif-schema.sh target/debug/cverify
	tests/benchexec.sh target/debug/cverify

lint:
	cargo fmt --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	c-models/lint.sh
	src/replay/lint.sh
	src/report/html/page/lint.sh
	shellcheck .ci/run docs/scan.sbatch $$(git ls-files '*.sh')
	ruff check --no-cache --line-length 120 $$(git ls-files '*.py')
	mypy $$(git ls-files '*.py')
	actionlint docs/*.yml

demo: build
	$(BINARY) c-examples/driver.c --spec 'AG !reach(10)' --engine cegar-symbolic --iterations

bench: build
	$(BINARY) run bench --jobs 1 --no-cache
	bench/growth.py $(BINARY)

install: build
	install -D $(BINARY) "$(DESTDIR)$(PREFIX)/bin/cverify"
	install -D -t "$(DESTDIR)$(PREFIX)/lib/cverify" "$(Z3)"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/cverify" README.md LICENSE-* smt/LICENSE-Z3
	cp -R docs c-examples "$(DESTDIR)$(PREFIX)/share/doc/cverify"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -rf bin/cverify lib/cverify share/doc/cverify

dist: build
	rm -rf target/dist
	$(MAKE) --old-file=build install DESTDIR= PREFIX=target/dist/$(RELEASE)
	tar -C target/dist --owner=0 --group=0 --sort=name -czf target/dist/$(RELEASE).tar.gz $(RELEASE)
	@echo target/dist/$(RELEASE).tar.gz
