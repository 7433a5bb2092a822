/* Wine 8 lacks this part of Windows 10, without which programs in Rust, such as ruff, cannot start. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) {
    return RtlGenRandom(bytes, count);
}
