#include "tests/neural/simulated_card.h"

#include "tests/neural/card/memory.h"

namespace headroom::test {

SimulatedCard::SimulatedCard(Bytes total, CardTraits traits) : m_total(total), m_limit(total)
{
    installCardBackend();
    setCardTraits(std::move(traits));
    takeCardCounts();
    cardLedger().releaseFreeSegments();
    cardLedger().resetMostReserved();
    cardLedger().setRoom(total - context);
}

void SimulatedCard::setForeignBytes(Bytes bytes)
{
    m_foreign = bytes;
    setLimit(m_limit);
}

torch::Device SimulatedCard::torchDevice() const
{
    return simulatedPlace;
}

Bytes SimulatedCard::used() const
{
    return context + cardLedger().books().reserved;
}

Bytes SimulatedCard::peak() const
{
    return context + cardLedger().books().mostReserved;
}

Bytes SimulatedCard::supply() const
{
    ++m_polls;
    return m_total - m_foreign;
}

void SimulatedCard::setLimit(Bytes limit)
{
    m_limit = limit;
    cardLedger().setRoom(std::min(limit, m_total - m_foreign) - context);
}

void SimulatedCard::release()
{
    cardLedger().releaseFreeSegments();
}

Bytes SimulatedCard::tensorBytes() const
{
    return cardLedger().books().requested;
}

Bytes SimulatedCard::takeTensorPeak()
{
    const Bytes most = cardLedger().books().mostRequested;
    cardLedger().resetMostRequested();
    return most;
}

void SimulatedCard::resetPeak()
{
    cardLedger().resetMostReserved();
}

double SimulatedCard::secondsOf(const std::function<void()>& work)
{
    const double before = cardSeconds();
    work();
    return cardSeconds() - before;
}

} // namespace headroom::test
