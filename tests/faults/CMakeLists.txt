# The linker leads these calls to injection.cc, which can make them fail.
set(wrapped_symbols
    _Znwm _Znam # operator new
    _ZN6rabbet14allocate_blockEm _ZN6rabbet10MemoryPool7reserveEm _ZN6rabbet15check_interruptEv
    read pread write pwrite writev)
list(TRANSFORM wrapped_symbols PREPEND LINKER:--wrap=)
target_link_options(faults_test PRIVATE ${wrapped_symbols})
target_sources(faults_test PRIVATE injection.cc rig.cc trials.cc)
set_source_files_properties(injection.cc TARGET_DIRECTORY faults_test PROPERTIES COMPILE_OPTIONS -O2)
