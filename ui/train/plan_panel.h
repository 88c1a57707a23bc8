#pragma once

#include "engine/commands/training/plan_preview.h"
#include "ui/widgets/latest_answer.h"

#include <QWidget>

class QBoxLayout;
class QLabel;
class QPushButton;

namespace headroom::ui {

class MemoryBar;

/// Whether a run fits and how long it takes, with one-click ways to make it take less.
class PlanPanel : public QWidget {
    Q_OBJECT

public:
    explicit PlanPanel(QWidget* parent = nullptr);

    /// Shows the answer when it comes. Until then, nothing is on offer.
    void ask(LatestAnswer<PlanPreview>::Question question, bool isLive);
    /// Gives up the question that is being answered, and disables the panel.
    void suspend();
    void showProblem(const QString& message);
    const std::optional<PlanPreview>& preview() const { return m_preview; }
    /// Forgets what could be undone.
    void startAfresh();

signals:
    /// The owner makes the change, and then asks again.
    void changeWanted(const headroom::Overrides& change);

private:
    struct Offer {
        MemoryOffer PlanPreview::* offered = nullptr;
        QPushButton* button = nullptr;
        QLabel* effect = nullptr;
    };

    QLayout* makeOffer(const char* name, const QString& text, MemoryOffer PlanPreview::* offered);
    void present(PlanPreview preview);
    void presentSuggestions(const PlanPreview& preview);
    void withdraw();
    void choose(const Overrides& change);

    std::optional<PlanPreview> m_preview;
    bool m_isLive = false;
    std::vector<Overrides> m_undo;
    QLabel* m_headline;
    QLabel* m_message;
    MemoryBar* m_bar;
    QPushButton* m_undoButton;
    QWidget* m_suggestions;
    std::vector<Offer> m_offers;
    LatestAnswer<PlanPreview> m_answer;
};

} // namespace headroom::ui
