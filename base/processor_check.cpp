// Ends a program with an explanation, before any other code of it runs, on a processor that lacks instructions for
// which Halocline was built. This file has the flags of the others, so its macros say which those are.

#include <cstdio>
#include <cstdlib>
#include <cstring>

#if defined(__x86_64__)
#define HALOCLINE_ANY_PROCESSOR __attribute__((target("arch=x86-64,no-sse3,no-bmi,no-bmi2")))
#elif defined(__aarch64__)
#include <sys/auxv.h>
#define HALOCLINE_ANY_PROCESSOR __attribute__((target("arch=armv8-a")))
#else
#define HALOCLINE_ANY_PROCESSOR
#endif

// A macro that the compiler does not define stays a name here, and one that it does becomes 1.
#define HALOCLINE_IS_ONE(value) (#value[0] == '1')
#define HALOCLINE_NEED(macro, name, present) \
  if (HALOCLINE_IS_ONE(macro) && !(present)) std::strncat(missing, " " name, sizeof missing - std::strlen(missing) - 1)
#define HALOCLINE_NEED_X86(macro, name) HALOCLINE_NEED(macro, name, __builtin_cpu_supports(name))

/// Nothing calls it; the library's link options name it.
extern "C" __attribute__((constructor(101))) HALOCLINE_ANY_PROCESSOR void halocline_check_processor() {
  static char missing[256];  // NOLINT(modernize-avoid-c-arrays): std::array's functions would be built for the target
#if defined(__x86_64__)
  __builtin_cpu_init();
  HALOCLINE_NEED_X86(__SSSE3__, "ssse3");
  HALOCLINE_NEED_X86(__SSE4_1__, "sse4.1");
  HALOCLINE_NEED_X86(__SSE4_2__, "sse4.2");
  HALOCLINE_NEED_X86(__SSE4A__, "sse4a");
  HALOCLINE_NEED_X86(__POPCNT__, "popcnt");
  HALOCLINE_NEED_X86(__AVX__, "avx");
  HALOCLINE_NEED_X86(__AVX2__, "avx2");
  HALOCLINE_NEED_X86(__FMA__, "fma");
  HALOCLINE_NEED_X86(__FMA4__, "fma4");
  HALOCLINE_NEED_X86(__XOP__, "xop");
  HALOCLINE_NEED_X86(__BMI__, "bmi");
  HALOCLINE_NEED_X86(__BMI2__, "bmi2");
  HALOCLINE_NEED_X86(__GFNI__, "gfni");
  HALOCLINE_NEED_X86(__AVX512F__, "avx512f");
  HALOCLINE_NEED_X86(__AVX512CD__, "avx512cd");
  HALOCLINE_NEED_X86(__AVX512VL__, "avx512vl");
  HALOCLINE_NEED_X86(__AVX512BW__, "avx512bw");
  HALOCLINE_NEED_X86(__AVX512DQ__, "avx512dq");
  HALOCLINE_NEED_X86(__AVX512IFMA__, "avx512ifma");
  HALOCLINE_NEED_X86(__AVX512VBMI__, "avx512vbmi");
  HALOCLINE_NEED_X86(__AVX512VBMI2__, "avx512vbmi2");
  HALOCLINE_NEED_X86(__AVX512VNNI__, "avx512vnni");
  HALOCLINE_NEED_X86(__AVX512BITALG__, "avx512bitalg");
  HALOCLINE_NEED_X86(__AVX512VPOPCNTDQ__, "avx512vpopcntdq");
  HALOCLINE_NEED_X86(__AVX512BF16__, "avx512bf16");
#elif defined(__aarch64__)
  HALOCLINE_NEED(__ARM_FEATURE_ATOMICS, "atomics", getauxval(AT_HWCAP) & HWCAP_ATOMICS);
  HALOCLINE_NEED(__ARM_FEATURE_SVE, "sve", getauxval(AT_HWCAP) & HWCAP_SVE);
  HALOCLINE_NEED(__ARM_FEATURE_SVE2, "sve2", getauxval(AT_HWCAP2) & HWCAP2_SVE2);
#endif
  if (missing[0] == '\0') return;
  std::fprintf(stderr,
               "halocline: this build needs instructions that this processor lacks:%s. Build again on the oldest kind "
               "of node that you use, or name its processor to cmake, as in -DHALOCLINE_ARCH=x86-64-v2; with "
               "-DHALOCLINE_ARCH= the build runs on any\n",
               missing);
  std::_Exit(1);
}
