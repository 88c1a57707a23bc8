// Carries out requests for `headroom` or `headroom-gui`. They arrive on standard input, and events
// leave on standard output; engine/jobs/protocol.h describes both.

#include "app/worker/inbox.h"
#include "engine/neural/job_runner.h"
#include "engine/system/memory.h"

#include <csignal>
#include <cstdio>
#include <iostream>
#include <thread>

namespace {

using namespace headroom;

Inbox inbox;

void sendReply(const Reply& reply)
{
    std::fputs(toLine(reply).c_str(), stdout);
    std::fflush(stdout);
}

/// A normal exit would close standard input, and so wait for the thread that is reading it.
[[noreturn]] void endWithError(RequestId request, const std::exception& exception)
{
    sendReply({request, ErrorEvent::from(Error::from(exception))});
    std::_Exit(EXIT_FAILURE);
}

void readRequests()
try {
    for (std::string line; std::getline(std::cin, line);)
        inbox.add(parseRequest(line));
    inbox.close();
} catch (const std::exception& exception) {
    // A parent that was killed may have left half a line, and a training must still be saved.
    sendReply({0, ErrorEvent::from(Error::from(exception))});
    inbox.close();
}

void handleSignals()
{
    // Ctrl+C is the supervisor's to handle, and its death must leave time to save.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, [](int) { inbox.close(); });
#ifndef _WIN32
    std::signal(SIGHUP, [](int) { inbox.close(); });
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN); // A limit on file sizes is then a full disk like any other.
#endif
}

} // namespace

int main(int argc, char* argv[])
{
    if (argc != 2 || argv[1] != std::string_view("--serve")) {
        std::cerr << "headroom and headroom-gui start this program themselves; use one of those.\n";
        return 2;
    }
    keepHeapTight();
    handleSignals();
    std::thread(readRequests).detach();

    JobRunner runner;
    while (const std::optional<Request> request = inbox.next()) {
        try {
            runner.run(
                *request->job, [id = request->id](const Event& event) { sendReply({id, event}); },
                [] { return inbox.control(); });
        } catch (const std::exception& exception) {
            endWithError(request->id, exception);
        }
        sendReply({request->id, DoneEvent()});
    }
    std::_Exit(EXIT_SUCCESS);
}
