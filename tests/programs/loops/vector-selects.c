#include "kernels.h"

KERNEL(larger, i32, i32, out[i] = a[i] > b[i] ? a[i] : b[i])
KERNEL(smaller, u16, u16, out[i] = a[i] < b[i] ? a[i] : b[i])
KERNEL(threshold, u8, u8, out[i] = a[i] >= 200 ? 255 : 0)
KERNEL(upper_case, u8, u8, out[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i])
KERNEL(three_ways, u32, u32, u32 x = a[i], y = b[i]; out[i] = x < y ? y - x : x == y ? 7 : x * 5 ^ y >> 2 ^ y << 9)
KERNEL(both_arms_store, u32, u32, if (a[i] > 1 << 30) out[i] = a[i] + k; else out[i] = a[i] >> 1)
KERNEL(one_arm_stores, u32, u32, if (a[i] & 1) out[i] = 5)
KERNEL(narrow_condition, u64, u8, out[i] = a[i] < b[i] ? 9 : -4)
KERNEL(wide_condition, u8, i32, out[i] = a[i] < 0 || b[i] == 0)
KERNEL(absolute, u8, i8, out[i] = a[i] < 0 ? -a[i] : a[i])
KERNEL(rectify, float, float, out[i] = a[i] > 0 ? a[i] : 0)
KERNEL(choose_doubles, double, double, double x = a[i], y = b[i]; out[i] = x <= 2 ? y : -x)
