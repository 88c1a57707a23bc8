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
    void ask(LatestAnswer<Outlook>::Question question, bool isLive);
    void showProblem(const QString& message);
    const std::optional<Outlook>& outlook() const { return m_outlook; }
    /// Forgets what could be undone.
    void startAfresh();

signals:
    /// The owner makes the change, and then asks again.
    void changeWanted(const headroom::Overrides& change);

private:
    struct Offer {
        Reduction Outlook::* reduction = nullptr;
        QPushButton* button = nullptr;
        QLabel* effect = nullptr;
    };

    QLayout* makeOffer(const char* name, const QString& text, Reduction Outlook::* reduction);
    void present(Outlook outlook);
    void presentSuggestions(const Assessment& assessment);
    void withdraw();
    void choose(const Overrides& change);

    std::optional<Outlook> m_outlook;
    bool m_isLive = false;
    std::vector<Overrides> m_undo;
    QLabel* m_headline;
    QLabel* m_message;
    MemoryBar* m_bar;
    QPushButton* m_undoButton;
    QWidget* m_suggestions;
    std::vector<Offer> m_offers;
    LatestAnswer<Outlook> m_answer;
};

} // namespace headroom::ui
