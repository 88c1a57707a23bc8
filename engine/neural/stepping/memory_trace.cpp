#include "engine/neural/stepping/memory_trace.h"

#include <c10/util/ScopeExit.h>

namespace headroom {
namespace {

struct Session {
    Device& device;
    Bytes baseline = device.tensorBytes();
    int depth = 0;
    int depthInConvolutions = 0;
    Bytes peak = 0; ///< Of the outermost call, so far.
    MemoryTrace memory;
    bool hasMetLoss = false;

    /// Within a card's convolution, only what is held between two calls counts. The peak there
    /// holds cuDNN's workspace, which follows no line.
    void catchUp()
    {
        const Bytes most = device.takeTensorPeak();
        peak = std::max(peak, (depthInConvolutions > 0 ? device.tensorBytes() : most) - baseline);
    }
};

// LibTorch's callbacks are plain functions, and a card's backward pass calls them on its own
// thread.
Session* session = nullptr;

bool isLoss(const at::RecordFunction& call)
{
    return call.name() == std::string_view("loss");
}

bool takesWorkspace(const at::RecordFunction& call)
{
    return session->device.isCard() &&
           std::string_view(call.name()).starts_with("aten::convolution");
}

std::unique_ptr<at::ObserverContext> onEnter(const at::RecordFunction& call)
{
    if (session->depth++ == 0 && isLoss(call) && !std::exchange(session->hasMetLoss, true))
        session->memory.beforeLoss = session->device.tensorBytes() - session->baseline;
    if (takesWorkspace(call)) {
        session->catchUp();
        ++session->depthInConvolutions;
    }
    return nullptr;
}

void onExit(const at::RecordFunction& call, at::ObserverContext* /*context*/)
{
    if (--session->depth == 0 || session->depthInConvolutions > 0)
        session->catchUp();
    if (takesWorkspace(call))
        --session->depthInConvolutions;
    if (session->depth > 0)
        return;
    const Bytes peak = std::exchange(session->peak, 0);
    if (isLoss(call))
        session->memory.loss = std::max(session->memory.loss, peak - session->memory.beforeLoss);
    else
        session->memory.moments.push_back(peak);
}

} // namespace

MemoryTrace traceMemory(Device& device, const std::function<void()>& work)
{
    Session current{device};
    session = &current;
    device.takeTensorPeak();
    const at::CallbackHandle handle = at::addThreadLocalCallback(
        at::RecordFunctionCallback(onEnter, onExit)
            .scopes({at::RecordScope::FUNCTION, at::RecordScope::USER_SCOPE}));
    const auto removal = c10::make_scope_exit([handle] { at::removeCallback(handle); });
    work();
    return current.memory;
}

} // namespace headroom
