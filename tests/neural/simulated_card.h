#pragma once

#include "engine/neural/device/hardware.h"

namespace headroom::test {

/// A card for what the CPU cannot show. It computes on the CPU, but while it lives, every tensor
/// that is not asked for on the host goes into a ledger of its own, which follows the segment rules
/// of CUDA's caching allocator. One at a time.
class SimulatedCard : public Device {
public:
    static constexpr Bytes context = 500 * mebibyte;

    explicit SimulatedCard(Bytes total);
    SimulatedCard(const SimulatedCard&) = delete;
    SimulatedCard& operator=(const SimulatedCard&) = delete;
    ~SimulatedCard() override;

    /// What another program holds on the card.
    void setForeignBytes(Bytes bytes);

    void setSpilled(Bytes bytes) { m_spilled = bytes; }

    torch::Device place() const override { return torch::kCPU; }
    bool isCard() const override { return true; }
    Bytes used() const override;
    Bytes peak() const override;
    Bytes capacity() const override;
    Bytes supply() const override;
    Bytes overhead() const override { return context; }
    Bytes spilled() const override { return m_spilled; }
    void setLimit(Bytes limit) override;
    void release() override;
    Bytes tensorBytes() const override;
    Bytes takeTensorPeak() override;
    Tensor zerosOnHost(const Tensor& like) const override;

private:
    c10::Allocator* m_hostAllocator;
    Bytes m_spilled = 0;
};

/// A host with one simulated card.
struct SimulatedMachine : Hardware {
    explicit SimulatedMachine(Bytes cardTotal = 4 * gibibyte) : Hardware(Hardware::open({}))
    {
        devices = {std::make_shared<SimulatedCard>(cardTotal)};
    }

    SimulatedCard& card() const { return static_cast<SimulatedCard&>(*devices.front()); }
};

} // namespace headroom::test
