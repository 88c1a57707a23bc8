#include "engine/neural/stepping/meter.h"

#include <c10/util/ScopeExit.h>

namespace headroom {
namespace {

struct Session {
    Device& device;
    Bytes baseline = device.tensorBytes();
    int depth = 0;
    Reading reading;
};

// LibTorch's callbacks are plain functions, and a card's backward pass calls them on its own
// thread.
Session* session = nullptr;

bool isLoss(const at::RecordFunction& call)
{
    return call.name() == std::string_view("loss");
}

std::unique_ptr<at::ObserverContext> onEnter(const at::RecordFunction& call)
{
    if (session->depth++ == 0 && isLoss(call))
        session->reading.beforeLoss = session->device.tensorBytes() - session->baseline;
    return nullptr;
}

void onExit(const at::RecordFunction& call, at::ObserverContext* /*context*/)
{
    if (--session->depth > 0)
        return;
    const Bytes peak = session->device.takeTensorPeak() - session->baseline;
    session->reading.moments.push_back(peak);
    if (isLoss(call))
        session->reading.duringLoss = peak;
}

} // namespace

Reading meter(Device& device, const std::function<void()>& work)
{
    Session current{device};
    session = &current;
    device.takeTensorPeak();
    const at::CallbackHandle handle = at::addThreadLocalCallback(
        at::RecordFunctionCallback(onEnter, onExit)
            .scopes({at::RecordScope::FUNCTION, at::RecordScope::USER_SCOPE}));
    const auto removal = c10::make_scope_exit([handle] { at::removeCallback(handle); });
    work();
    return current.reading;
}

} // namespace headroom
