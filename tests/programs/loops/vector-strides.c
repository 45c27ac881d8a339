#include "kernels.h"

KERNEL(every_other, u16, u16, out[i] = a[2 * i] - a[2 * i + 1])
KERNEL(every_fourth, u8, u8, out[i] = a[4 * i + 1] ^ a[4 * i + 3] ^ b[4 * i + 6])
KERNEL(merge, u16, u16, out[2 * i] = a[i]; out[2 * i + 1] = b[i])
KERNEL(pixels, u8, u8, out[4 * i + 3] = 255; out[4 * i] = a[i]; out[4 * i + 2] = b[i]; out[4 * i + 1] = a[i] + b[i])
KERNEL(swap_pairs, u32, u32, u32 first = a[2 * i]; out[2 * i] = a[2 * i + 1]; out[2 * i + 1] = first)
KERNEL(load_between_stores, u32, u32, out[2 * i] = b[i]; out[2 * i + 1] = a[2 * i] + 1)
KERNEL(stores_with_gaps, u32, u32, out[2 * i] = a[i])
KERNEL(rotate_points, float, float, float x = a[2 * i], y = a[2 * i + 1]; out[2 * i] = x * k - y; out[2 * i + 1] = y * k + x)
KERNEL(reverse, u32, u32, out[i] = a[n - i] + i)
KERNEL(reverse_stores, i32, i8, out[n - i] = a[i] * b[i])
