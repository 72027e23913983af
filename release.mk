# The Makefile's targets for jars that run on other machines. docs/install.md explains them.

PROCESSORS ?= x86_64 aarch64
# The plugin looks for its library under Java's name for the processor, os.arch.
JAVA_x86_64  := amd64
JAVA_aarch64 := aarch64
PACKED := build/release/packed
packed  = $(PACKED)/org/apache/spark/sql/sne/native/Linux-$(JAVA_$(1))/libsne_jni.so

REPOSITORY    ?= file://$(HOME)/.m2/repository
REPOSITORY_ID ?= sne

.PHONY: release test-portable maven system-portable
.PRECIOUS: build/toolchain/%/fetched build/release/%/build.ninja

release: $(PROCESSORS:%=build/release/%/libsne_jni.so) jars ## Build the jars for x86-64 and Arm, glibc 2.28
	python3 scripts/check_library.py $(filter %.so,$^)
	rm -rf $(PACKED)
	$(foreach p,$(PROCESSORS),install -D build/release/$(p)/libsne_jni.so $(call packed,$(p)) &&) :
	set -e; for jar in $(JARS); do jar --update --file $$jar -C $(PACKED) org; done

test-portable: $(PROCESSORS:%=build/release/%/build.ninja) | system-portable ## Run the release's C tests under QEMU
	set -e; for folder in $(^D); do \
	  cmake --build $$folder; \
	  ctest --test-dir $$folder --output-on-failure --no-tests=error -j $(JOBS) $(ARGS); \
	done

maven: jars ## Put the jars of dist/ in the Maven repository at REPOSITORY
	set -e; for jar in $(JARS); do \
	  sed "s/@ARTIFACT@/$$(basename $$jar -$(VERSION).jar)/; s/@VERSION@/$(VERSION)/" \
	    spark/published.pom > build/published.pom; \
	  mvn -B -q org.apache.maven.plugins:maven-deploy-plugin:3.1.3:deploy-file -Dfile=$$jar \
	    -DpomFile=build/published.pom -Durl='$(REPOSITORY)' -DrepositoryId='$(REPOSITORY_ID)'; \
	done

build/toolchain/%/fetched: scripts/release-toolchain scripts/build-snappy scripts/system-packages \
                           | system-build
	scripts/release-toolchain $* $(@D)
	@touch $@

build/release/%/build.ninja: build/toolchain/%/fetched engine/release.cmake
	rm -rf $(@D)
	cmake -S engine -B $(@D) -G Ninja -DCMAKE_BUILD_TYPE=Release -DSNE_TESTS=ON \
	  --toolchain $(abspath engine/release.cmake) -DSNE_PROCESSOR=$* -DSNE_TOOLCHAIN=$(abspath $(<D))

build/release/%/libsne_jni.so: build/release/%/build.ninja always
	cmake --build $(@D) --target sne_jni
