#pragma once

#include "engine/core/units.h"
#include "engine/neural/torch.h"
#include "engine/options/precision.h"

#include <functional>

namespace headroom {

/// A place to compute, with the memory that belongs to it. Planning and recovery know no more of
/// the CPU or a card than this.
///
/// Amounts are counted as the budget counts them: the resident size of the process on the CPU, and
/// the context plus the allocator's reserve on a card.
class Device {
public:
    virtual ~Device() = default;

    virtual torch::Device torchDevice() const = 0;
    /// Whether its memory is apart from the host's.
    bool isCard() const { return !torchDevice().is_cpu(); }
    /// Those that are worth trying, the more robust first.
    virtual std::vector<Precision> reducedPrecisions() const { return {}; }

    virtual Bytes used() const = 0;
    virtual Bytes peak() const = 0;
    /// On a card, starts `peak` anew.
    virtual void resetPeak() {}
    virtual Bytes capacity() const = 0;
    /// What is used, plus what is free for this process to take.
    virtual Bytes supply() const = 0;
    /// The part of what is used that no allocator of ours holds.
    virtual Bytes overhead() const = 0;
    /// The part that the driver has moved into the host's memory, where it is several times slower.
    virtual Bytes spilled() const { return 0; }
    /// An allocation that would take more than this fails.
    virtual void setLimit(Bytes limit) = 0;
    /// Gives back what the allocator keeps for reuse.
    virtual void release() = 0;

    /// The live tensors, as they were requested.
    virtual Bytes tensorBytes() const = 0;
    /// The most that those came to since the last call.
    virtual Bytes takeTensorPeak() = 0;

    /// Waits for all the work that was queued.
    virtual void synchronise() {}
    /// Until `work` and all that it queues is done. The better of two tries, since other programs
    /// can only make it worse.
    virtual double secondsOf(const std::function<void()>& work);
};

} // namespace headroom
