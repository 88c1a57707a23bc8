#pragma once

// Stands in for the header that only Qt for Windows has, for `./run check-windows`. The types are
// spelt as in <windows.h>, so that a file may include both.

using HBITMAP = struct HBITMAP__*;
using HDC = struct HDC__*;
using HGLRC = struct HGLRC__*;
using HICON = struct HICON__*;
using HINSTANCE = struct HINSTANCE__*;
using HMODULE = HINSTANCE;
using HMONITOR = struct HMONITOR__*;
using HRGN = struct HRGN__*;
using HWND = struct HWND__*;
using MSG = struct tagMSG;
