// Linked into every Windows program, where it sets before `main` what a manifest cannot.

#include <windows.h>

#include <winternl.h>

namespace {

/// The manifest's request for long paths counts only under a system setting that is off by default
/// and takes an administrator. This sets the flag that the loader would then have set, for this
/// process and all its libraries. It is undocumented, but the runtimes of Go and Ruby do the same.
void allowLongPaths()
{
    constexpr BYTE isLongPathAwareProcess = 0x80;
    NtCurrentTeb()->ProcessEnvironmentBlock->Reserved2[0] |= isLongPathAwareProcess;
}

class Startup {
public:
    Startup()
    {
        allowLongPaths();
        SetConsoleOutputCP(CP_UTF8);
        // Children inherit this, so a worker that lacks a DLL ends instead of waiting in a dialog.
        SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS);
    }

    Startup(const Startup&) = delete;
    Startup& operator=(const Startup&) = delete;

    /// The console outlives the program.
    ~Startup() { SetConsoleOutputCP(m_codePage); }

private:
    UINT m_codePage = GetConsoleOutputCP();
};

const Startup startup;

} // namespace
