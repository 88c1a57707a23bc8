#pragma once

#include <format>
#include <functional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <vector>

// Tests that need LibTorch are plain functions, which neural_test.cpp runs under Qt Test.
namespace headroom::test {

struct Case {
    std::string name;
    std::function<void()> run;
};

/// Thrown by a case that this build cannot run.
struct Skipped : std::runtime_error {
    using std::runtime_error::runtime_error;
};

std::vector<Case> kernelCases();
std::vector<Case> modelCases();
std::vector<Case> headCases();
std::vector<Case> detrCases();
std::vector<Case> detectorCases();
std::vector<Case> segmenterCases();
std::vector<Case> catalogueCases();
std::vector<Case> learnerCases();
std::vector<Case> trainerCases();
std::vector<Case> predictionCases();
std::vector<Case> savingCases();
std::vector<Case> cardCases();
std::vector<Case> trafficCases();
std::vector<Case> modeCases();
std::vector<Case> realDataCases();
std::vector<Case> faultCases();
std::vector<Case> exportCases();

inline void expect(bool condition, const std::string& detail = {},
                   std::source_location where = std::source_location::current())
{
    if (!condition)
        throw std::logic_error(
            std::format("{}:{}: not as expected {}", where.file_name(), where.line(), detail));
}

inline void expectBelow(double value, double limit,
                        std::source_location where = std::source_location::current())
{
    expect(value < limit, std::format("({} is not below {})", value, limit), where);
}

} // namespace headroom::test
