// Built by under_wine.sh. Besides "check FOLDER", it plays the parts that those checks need.

#include "engine/core/error.h"
#include "engine/system/file_lock.h"
#include "engine/system/files.h"
#include "engine/system/memory.h"
#include "engine/system/platform.h"
#include "engine/system/write_error.h"

#include <windows.h>

#include <array>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <thread>
#include <vector>

using namespace headroom;
using namespace std::chrono_literals;

namespace {

Path ownFile()
{
    std::array<wchar_t, 4096> name{};
    GetModuleFileNameW(nullptr, name.data(), name.size());
    return name.data();
}

PROCESS_INFORMATION startSelf(const std::wstring& part, const Path& file)
{
    std::wstring line = L"self " + part + L" \"" + file.wstring() + L'"';
    STARTUPINFOW startup{.cb = sizeof(STARTUPINFOW)};
    PROCESS_INFORMATION process{};
    if (!CreateProcessW(ownFile().c_str(), line.data(), nullptr, nullptr, FALSE, CREATE_NO_WINDOW,
                        nullptr, nullptr, &startup, &process))
        throw failure("cannot start a second process");
    return process;
}

void publish(const Path& file, const std::string& word)
{
    AtomicFile output(file);
    output.write(word);
    output.commit();
}

std::string awaitWord(const Path& file)
{
    for (int tries = 0; tries < 200 && !fs::exists(file); ++tries)
        std::this_thread::sleep_for(50ms);
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

/// Holds a lock beside `file`, writes its id there, and never ends.
void wait(const Path& file)
{
    const auto lock = FileLock::acquire(Path(file) += ".lock");
    publish(file, std::to_string(GetCurrentProcessId()));
    Sleep(INFINITE);
}

void supervise(const Path& file)
{
    tieToThisProcess(startSelf(L"wait", file).dwProcessId);
    Sleep(INFINITE);
}

/// As a virus scanner does: opens `file` for itself alone, says so, and ends a second later.
void hold(const Path& file)
{
    if (CreateFileW(file.c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr) !=
        INVALID_HANDLE_VALUE)
        publish(Path(file) += ".held", "held");
    Sleep(1000);
}

/// Prints to its own console, and writes into `file` whether the same letters stand there.
void print(const Path& file)
{
    const HANDLE screen =
        CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                    nullptr, OPEN_EXISTING, 0, nullptr);
    std::ofstream("CONOUT$") << "Prüfung";
    std::wstring shown(7, L' ');
    DWORD count = 0;
    ReadConsoleOutputCharacterW(screen, shown.data(), 7, {}, &count);
    publish(file, shown == L"Pr\u00fcfung" ? "same" : "garbled");
}

/// As the installer calls it. The archive here holds the name of the folder to create.
void addCuda(const Path& archive)
{
    fs::create_directories(ownFile().parent_path().parent_path() / awaitWord(archive) / "bin");
}

bool aWorkerEndsWithItsKilledSupervisor(const Path& folder)
{
    const PROCESS_INFORMATION supervisor = startSelf(L"supervise", folder / "worker");
    const HANDLE worker = OpenProcess(SYNCHRONIZE, FALSE, std::stoul(awaitWord(folder / "worker")));
    const bool lived = WaitForSingleObject(worker, 200) == WAIT_TIMEOUT;
    TerminateProcess(supervisor.hProcess, 1);
    return lived && WaitForSingleObject(worker, 10'000) == WAIT_OBJECT_0;
}

bool aLockEndsWithItsHolder(const Path& folder)
{
    const PROCESS_INFORMATION holder = startSelf(L"wait", folder / "holder");
    awaitWord(folder / "holder");
    const bool held = !FileLock::acquire(folder / "holder.lock");
    TerminateProcess(holder.hProcess, 1);
    return held && FileLock::acquire(folder / "holder.lock", 10s);
}

/// Returns once another process holds the new `file`.
void publishAndHaveHeld(const Path& file)
{
    publish(file, "old");
    startSelf(L"hold", file);
    if (awaitWord(Path(file) += ".held") != "held" || std::ifstream(file))
        throw failure("the second process does not hold this", file);
}

bool writingWaitsForAnotherProcess(const Path& folder)
{
    publishAndHaveHeld(folder / "plan.json");
    publish(folder / "plan.json", "new");
    return awaitWord(folder / "plan.json") == "new";
}

bool readingWaitsForAnotherProcess(const Path& folder)
{
    publishAndHaveHeld(folder / "adjustments.json");
    return awaitReadable(folder / "adjustments.json") &&
           awaitWord(folder / "adjustments.json") == "old" && !awaitReadable(folder / "absent");
}

bool deletingWaitsForAnotherProcess(const Path& folder)
{
    publishAndHaveHeld(folder / "stop");
    removeFile(folder / "stop");
    removeFile(folder / "stop");
    return !fs::exists(folder / "stop");
}

bool aFullDiskIsKnownByItsCode(const Path& /*folder*/)
{
    const Path full = "Z:/dev/full"; // Wine shows Linux's files there.
    const HANDLE handle = CreateFileW(full.c_str(), GENERIC_WRITE, FILE_SHARE_WRITE, nullptr,
                                      OPEN_EXISTING, 0, nullptr);
    DWORD written = 0;
    WriteFile(handle, "x", 1, &written, nullptr);
    const std::error_code code(static_cast<int>(GetLastError()), std::system_category());
    return cannotWrite(full, code).kind() == Error::Kind::DiskFull &&
           !isDiskFull({ERROR_ACCESS_DENIED, std::system_category()});
}

bool theConsoleShowsUtf8(const Path& folder)
{
    startSelf(L"print", folder / "printed");
    return awaitWord(folder / "printed") == "same";
}

bool replacingWaitsForAReader(const Path& folder)
{
    publish(folder / "model", "old");
    std::ifstream reader(folder / "model");
    const std::jthread closer([&reader] {
        std::this_thread::sleep_for(500ms);
        reader.close();
    });
    publish(folder / "model", "new");
    return awaitWord(folder / "model") == "new";
}

bool aFileThatStaysOpenIsKept(const Path& folder)
{
    const Path file = folder / "alone" / "kept";
    fs::create_directory(file.parent_path());
    publish(file, "old");
    const std::ifstream reader(file);
    try {
        publish(file, "new");
    } catch (const Error& error) {
        return error.file() == file && awaitWord(file) == "old" &&
               std::distance(fs::directory_iterator(file.parent_path()), {}) == 1;
    }
    return false;
}

bool pagesComeAndGo(const Path& /*folder*/)
{
    const Bytes before = residentBytes();
    const Pages pages = reservePages(64 * mebibyte);
    const bool came = commitPages(pages) && residentBytes() > before + 60 * mebibyte;
    decommitPages(pages);
    const bool went = residentBytes() < before + 4 * mebibyte;
    unreservePages(pages);
    return came && went && peakResidentBytes() > before + 60 * mebibyte &&
           hostMemory().total >= hostMemory().available;
}

bool staysAwake(const Path& /*folder*/)
{
    SetThreadExecutionState(ES_CONTINUOUS);
    keepAwake();
    return SetThreadExecutionState(ES_CONTINUOUS) == (ES_CONTINUOUS | ES_SYSTEM_REQUIRED);
}

bool anUnknownCardHasNoBudget(const Path& /*folder*/)
{
    return !videoMemoryOf(std::array<char, 8>{9, 9, 9, 9, 9, 9, 9, 9});
}

bool argumentsAreUtf8(const Path& folder)
{
    return GetACP() == CP_UTF8 && folder.filename() == L"Pr\u00fcfung \u8a66\u9a13";
}

bool carriesItsIconAndVersion(const Path& /*folder*/)
{
    return FindResourceW(nullptr, MAKEINTRESOURCEW(1), MAKEINTRESOURCEW(14)) &&
           GetFileVersionInfoSizeW(ownFile().c_str(), nullptr) > 0;
}

void check(const Path& folder)
{
    const std::map<std::string, bool (*)(const Path&)> checks{
        {"a worker ends with its killed supervisor", aWorkerEndsWithItsKilledSupervisor},
        {"a lock ends with its holder", aLockEndsWithItsHolder},
        {"writing waits for another process", writingWaitsForAnotherProcess},
        {"reading waits for another process", readingWaitsForAnotherProcess},
        {"deleting waits for another process", deletingWaitsForAnotherProcess},
        {"a full disk is known by its code", aFullDiskIsKnownByItsCode},
        {"the console shows UTF-8", theConsoleShowsUtf8},
        {"replacing waits for a reader", replacingWaitsForAReader},
        {"a file that stays open is kept", aFileThatStaysOpenIsKept},
        {"pages come and go", pagesComeAndGo},
        {"stays awake", staysAwake},
        {"an unknown card has no budget", anUnknownCardHasNoBudget},
        {"arguments are UTF-8", argumentsAreUtf8},
        {"carries its icon and version", carriesItsIconAndVersion}};
    fs::create_directories(folder);
    bool all = true;
    for (const auto& [name, holds] : checks) {
        const bool passed = holds(folder);
        std::cout << (passed ? "PASS " : "FAIL ") << name << '\n';
        all &= passed;
    }
    if (!all)
        throw failure("not all checks passed");
}

} // namespace

int main(int argc, char* argv[])
try {
    const std::vector<std::string> words(argv, argv + argc);
    const std::map<std::string, void (*)(const Path&)> parts{
        {"check", check}, {"wait", wait},   {"supervise", supervise},
        {"hold", hold},   {"print", print}, {"add-cuda", addCuda}};
    parts.at(words.at(1))(pathFromUtf8(words.at(2)));
} catch (const std::exception& exception) {
    std::cout << "FAIL " << exception.what() << '\n';
    return 1;
}
