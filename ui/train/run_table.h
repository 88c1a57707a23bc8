#pragma once

#include "engine/commands/runs/runs.h"
#include "ui/document/document.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QTreeWidget;

namespace headroom::ui {

class Chart;

/// The project's runs with their disk use. The selected ones are compared, by curves and settings.
class RunTable : public QWidget {
    Q_OBJECT

public:
    explicit RunTable(Document& document, QWidget* parent = nullptr);

signals:
    void showWanted(const headroom::RunRecord& run);
    /// Settings that continue from a run's weights.
    void trainMoreRequested(const headroom::Settings& settings);

protected:
    void showEvent(QShowEvent* /*event*/) override { reload(); }

private:
    QLayout* makeButtons();
    void reload();
    void list(std::vector<RunRecord> runs);
    std::vector<const RunRecord*> selection() const;
    void compare();
    void showDifferences(const std::vector<const RunRecord*>& runs);
    void prune(Pruning pruning, const QString& question);

    Document& m_document;
    std::vector<RunRecord> m_runs; ///< Newest first, as they are listed.
    QTreeWidget* m_table;
    QTreeWidget* m_differences;
    Chart* m_scores;
    Chart* m_losses;
    QLabel* m_total;
    QList<QPushButton*> m_forOne;
    QList<QPushButton*> m_forAny;
    LatestAnswer<std::vector<RunRecord>> m_answer;
};

} // namespace headroom::ui
