#pragma once

#include "engine/neural/device/hardware.h"
#include "tests/neural/card/backend.h"

namespace headroom::test {

/// A strict `cuda:0` for what the CPU cannot show. It refuses mixed devices and host access to its
/// memory, books that memory as CUDA's allocator does, takes workspaces as cuDNN does, and counts
/// launches, syncs and bytes. One at a time.
class SimulatedCard : public Device {
public:
    static constexpr Bytes context = 500 * mebibyte;

    SimulatedCard(Bytes total, CardTraits traits);

    /// What another program holds on the card.
    void setForeignBytes(Bytes bytes);
    void setSpilled(Bytes bytes) { m_spilled = bytes; }

    /// Since the last call.
    CardCounts takeCounts() { return takeCardCounts(); }
    /// How often `supply` has been called.
    int polls() const { return m_polls; }

    torch::Device torchDevice() const override;
    std::vector<Precision> reducedPrecisions() const override
    {
        return {Precision::Bf16, Precision::Fp16};
    }
    Bytes used() const override;
    Bytes peak() const override;
    Bytes capacity() const override { return m_total; }
    Bytes supply() const override;
    Bytes overhead() const override { return context; }
    Bytes spilled() const override { return m_spilled; }
    void setLimit(Bytes limit) override;
    void release() override;
    Bytes tensorBytes() const override;
    Bytes takeTensorPeak() override;
    void resetPeak() override;
    /// By its traits, not by the clock.
    double secondsOf(const std::function<void()>& work) override;

private:
    Bytes m_total;
    Bytes m_limit;
    Bytes m_foreign = 0;
    Bytes m_spilled = 0;
    mutable int m_polls = 0;
};

/// A host with one simulated card. A run asks for its free memory before every step.
struct SimulatedMachine : Hardware {
    explicit SimulatedMachine(Bytes cardTotal = 4 * gibibyte, CardTraits traits = {})
        : Hardware(Hardware::open({}))
    {
        devices = {std::make_shared<SimulatedCard>(cardTotal, std::move(traits))};
        secondsBetweenPolls = 0;
    }

    SimulatedCard& card() const { return static_cast<SimulatedCard&>(*devices.front()); }
};

} // namespace headroom::test
