#include "engine/neural/device/fault.h"

#include <c10/util/Exception.h>

#include <algorithm>

namespace headroom {
namespace {

Fault faultOfCudaCode(int code)
{
    constexpr int allocationFailed = 2;
    // An illegal address, the watchdog, an assertion, 714 to 719 for faults in a kernel, "unknown".
    const bool lost =
        code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) || code == 999;
    if (lost)
        return Fault::DeviceLost;
    return code == allocationFailed ? Fault::OutOfMemory : Fault::Other;
}

Fault faultOfText(std::string_view text)
{
    // A stack trace may follow, and its function names must not count.
    text = text.substr(0, text.find('\n'));
    const auto holdsAny = [text](std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(parts,
                                   [text](auto part) { return text.find(part) != text.npos; });
    };
    if (holdsAny({"_ALLOC_FAILED", "_ALLOCATION_FAILED", "error: out of memory",
                  "DefaultCPUAllocator:", "Insufficient memory"}))
        return Fault::OutOfMemory;
    if (holdsAny({"_STATUS_EXECUTION_FAILED"}))
        return Fault::DeviceLost;
    return holdsAny({"nable to find an engine", "nable to find a valid cuDNN"})
               ? Fault::PerhapsMemory
               : Fault::Other;
}

} // namespace

Fault faultOf(const std::exception& exception)
{
    if (const auto* error = dynamic_cast<const Error*>(&exception))
        return error->kind() == Error::Kind::OutOfMemory ? Fault::OutOfMemory : Fault::Other;
    if (dynamic_cast<const c10::OutOfMemoryError*>(&exception) ||
        dynamic_cast<const std::bad_alloc*>(&exception))
        return Fault::OutOfMemory;
    if (const auto* error = dynamic_cast<const c10::AcceleratorError*>(&exception))
        return faultOfCudaCode(error->get_error_code());
    return faultOfText(exception.what());
}

Error errorFrom(const std::exception& exception)
{
    Error error = Error::from(exception);
    const Fault fault = faultOf(exception);
    if (fault == Fault::DeviceLost)
        return {Error::Kind::WorkerLost, "the device failed (" + error.cause() + ")"};
    if (fault == Fault::OutOfMemory && error.kind() != Error::Kind::OutOfMemory)
        return {Error::Kind::OutOfMemory, "memory ran out"};
    return error;
}

} // namespace headroom
