#pragma once

#include "engine/dataset/problem.h"

#include <QTreeWidget>

#include <map>

namespace headroom::ui {

/// Problems under a heading for each kind, every one in full.
class ProblemTree : public QTreeWidget {
    Q_OBJECT

public:
    explicit ProblemTree(QWidget* parent = nullptr);

    /// They are sorted by kind. The headings that were open or closed stay so.
    void setProblems(std::vector<Problem> problems);

signals:
    void chosen(const headroom::Problem& problem);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void showMore(QTreeWidgetItem* heading);
    void choose(QTreeWidgetItem* item);

    std::vector<Problem> m_problems;
    std::map<Problem::Kind, bool> m_isOpen;
};

} // namespace headroom::ui
