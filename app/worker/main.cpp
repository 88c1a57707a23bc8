// Carries out one job file for `headroom` or `headroom-gui`. Events leave as JSON lines on
// standard output, and controls arrive on standard input.

#include "engine/neural/jobs.h"
#include "engine/system/memory.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace {

using namespace headroom;

std::atomic<bool> stopWanted = false;

void watchForStop()
{
    // Ctrl+C is the supervisor's to handle, and its death must leave time to save.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, [](int) { stopWanted = true; });
#ifndef _WIN32
    std::signal(SIGHUP, [](int) { stopWanted = true; });
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN); // A limit on file sizes is then a full disk like any other.
#endif
    std::thread([] {
        std::string line;
        while (std::getline(std::cin, line) && line != stopMessage) {
        }
        stopWanted = true;
    }).detach();
}

void send(const Event& event)
{
    std::fputs(toLine(event).c_str(), stdout);
    std::fflush(stdout);
}

} // namespace

int main(int argc, char* argv[])
{
    if (argc != 2) {
        std::cerr << "headroom and headroom-gui start this program themselves; use one of those.\n";
        return 2;
    }
    keepHeapTight();
    watchForStop();

    int status = EXIT_SUCCESS;
    try {
        runJob(readJob(pathFromUtf8(argv[1])), send, [] { return stopWanted.load(); });
    } catch (const std::exception& exception) {
        send(ErrorEvent::from(Error::from(exception)));
        status = EXIT_FAILURE;
    }
    // A normal exit would close standard input, and so wait for the thread that is reading it.
    std::_Exit(status);
}
