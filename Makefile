.PHONY: build test demo

build:
	cargo build --release

test:
	cargo test --workspace

demo: build
	target/release/cverify c-examples/driver.c --spec 'AG !reach(10)' --engine cegar --iterations
