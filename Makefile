# Every target does its own set-up. ARGS goes to pytest or to the benchmark:
#   make test-spark ARGS="-k joins"
#   make bench ARGS="--scale 1 --engines spark,sne"

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
JAR     := sne-spark4.1_2.13-$(VERSION).jar
BIN     := .venv/bin
SNAPPY  := build/snappy/libsnappy.a
MVN     := mvn -B -q -f spark/pom.xml
JOBS    := $(shell nproc)
# One file at a time: clang-tidy 14 loses track of va_start in every file after its first.
TIDY    := xargs -r -n 1 -P $(JOBS) clang-tidy --quiet --warnings-as-errors='*'

# A jar for each line of this file. The SQL cases run on the last release of each.
RELEASES       := spark/src/main/resources/org/apache/spark/sql/sne/releases.properties
JARS           := $(shell sed -n 's|^\(spark.*\)=.*|dist/sne-\1-$(VERSION).jar|p' $(RELEASES))
SPARK_VERSIONS ?= $(shell sed -n 's/^spark.*[=,]//p' $(RELEASES))

C_FILES = $(shell find engine -name '*.[ch]')

FUZZERS      ?= $(basename $(notdir $(wildcard engine/fuzz/*_fuzz.c)))
FUZZ_SECONDS ?= 600

.PHONY: help demo jar wheel test test-engine test-spark test-full test-spark-suite fuzz bench \
        compatibility lint lint-c lint-scala lint-python format clean always system-build \
        system-lint system-fuzz system-browser jars test-versions
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: jar dist/tpcds .venv/dev.installed ## Run a few TPC-DS queries with SNE off and on
	$(BIN)/sne demo --data build/data $(ARGS)

jar: dist/$(JAR) ## Build the jar, native library inside, into dist/

jars: $(JARS) ## Build the jar for every version of Spark

wheel: dist/tpcds | .venv/pyvenv.cfg ## Build the Python package, jars inside, into dist/
	$(BIN)/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .

test: test-engine test-spark ## Run the C tests and the tests against Spark

test-engine: build/engine-asan/build.ninja ## Run the C tests under ASan and UBSan
	cmake --build build/engine-asan
	ctest --test-dir build/engine-asan --output-on-failure --no-tests=error -j $(JOBS)

test-spark: jar dist/tpcds .venv/test.installed | system-browser ## Run the tests against Spark
	$(BIN)/pytest $(ARGS)

test-full: test-engine jar dist/tpcds .venv/test.installed | system-browser ## Run every test, all of TPC-DS and TPC-H too
	$(BIN)/pytest --full $(ARGS)

test-versions: jars $(SPARK_VERSIONS:%=build/venvs/spark-%/installed) ## Run the SQL cases on each Spark
	set -e; for version in $(SPARK_VERSIONS); do \
	  build/venvs/spark-$$version/bin/pytest tests/test_sql_cases.py tests/test_versions.py $(ARGS); \
	done

test-spark-suite: jar .venv/test.installed ## Run Spark's own SQL tests with SNE on
	$(BIN)/python -m sne_dev.spark_suite $(ARGS)

fuzz: build/engine-fuzz/build.ninja ## Run each of FUZZERS for FUZZ_SECONDS
	set -e; for name in $(FUZZERS); do \
	  cmake --build build/engine-fuzz --target $$name; \
	  mkdir -p build/fuzz/$$name; \
	  build/engine-fuzz/fuzz/$$name -max_total_time=$(FUZZ_SECONDS) \
	    -artifact_prefix=build/fuzz/$$name- build/fuzz/$$name $(ARGS); \
	done

compatibility: jar .venv/test.installed ## Rewrite docs/compatibility.md from the code
	$(BIN)/python -m sne_dev.compatibility

bench: jar .venv/bench.installed ## Time SNE beside Spark, Comet, DuckDB and ClickHouse
	$(BIN)/python -m benchmarks $(ARGS)

lint: lint-python lint-scala lint-c ## Run every linter and the type checker

# clang-tidy reads each file's flags, and the generated headers, from the build that has the file.
lint-c: build/engine/libsne_jni.so build/engine-asan/build.ninja .venv/lint.installed | system-lint
	$(BIN)/python scripts/check_layers.py
	@clang-format --dry-run --Werror $(C_FILES)
	cmake --build build/engine-asan
	find engine/src engine/jni -name '*.c' | $(TIDY) -p build/engine
	find engine/test engine/fuzz -name '*.c' | $(TIDY) -p build/engine-asan

lint-scala: | system-build
	$(MVN) -Plint spotless:check compile

lint-python: .venv/lint.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

format: .venv/lint.installed | system-lint ## Reformat all code
	@clang-format -i $(C_FILES)
	$(MVN) spotless:apply
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format

clean: ## Remove compiled code; keep data and stored results
	rm -rf build/engine build/engine-asan build/engine-fuzz build/release dist spark/target

system-build system-lint system-fuzz system-browser system-portable:
	@scripts/system-packages $(@:system-%=%)

.venv/pyvenv.cfg: | system-build
	python3 -m venv .venv

# One stamp for each extra of pyproject.toml, so that a target installs only what it uses.
.venv/%.installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@

build/venvs/spark-%/installed: pyproject.toml | system-build
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --editable . pyspark==$* psutil pytest
	@touch $@

build/engine/build.ninja: OPTIONS := -DCMAKE_BUILD_TYPE=Release
build/engine-asan/build.ninja: OPTIONS := -DSNE_SANITIZE=ON
build/engine/build.ninja build/engine-asan/build.ninja: $(SNAPPY) | system-build
	cmake -S engine -B $(@D) -G Ninja -Dlibrary_snappy=$(abspath $(SNAPPY)) $(OPTIONS)

$(SNAPPY): scripts/build-snappy | system-build
	scripts/build-snappy $(@D) || { echo "Using the system's Snappy, which is slower." >&2; \
	  cp "$$(cc -print-file-name=libsnappy.a)" $@; }
	@touch $@

build/engine-fuzz/build.ninja: | system-build system-fuzz
	CC=clang cmake -S engine -B $(@D) -G Ninja -DSNE_SANITIZE=ON -DSNE_FUZZ=ON

# Ninja decides whether the library is out of date; the jar follows only if it changed.
build/engine/libsne_jni.so: build/engine/build.ninja always
	cmake --build build/engine --target sne_jni

# Renamed into place, so that a running JVM keeps the jar it opened.
$(JARS): dist/sne-%-$(VERSION).jar: build/engine/libsne_jni.so spark/pom.xml \
         $(shell find spark/src engine/proto) $(wildcard LICENSE NOTICE licenses/*)
	$(MVN) -P$* package -Dsne.library=$(abspath $<)
	@mkdir -p dist
	cp spark/target/$*/$(@F) $@.partial && mv $@.partial $@

# The demo's query texts, from Spark's own test jar.
dist/tpcds: | system-build
	$(MVN) dependency:copy -Dartifact=org.apache.spark:spark-sql_2.13:4.1.2:jar:tests \
	  -DoutputDirectory=$(abspath build/jars)
	mkdir -p dist && cd dist && jar xf ../build/jars/spark-sql_2.13-4.1.2-tests.jar tpcds/

include release.mk

always:
