#include "ui/dataset/problem_tree.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/engine_text.h"

#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTextLayout>

namespace headroom::ui {
namespace {

/// Laying out wrapped text is slow, so a long list comes in portions.
constexpr int problemsAtOnce = 100;
/// An item's place among the problems. For a heading it is that of its first.
constexpr int placeRole = Qt::UserRole;

/// A tree does not wrap its items, and Qt's own wrapping cuts off a long file name.
class WrappingDelegate : public QStyledItemDelegate {
public:
    explicit WrappingDelegate(QTreeView* tree) : QStyledItemDelegate(tree), m_tree(tree) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const int width = m_tree->viewport()->width() -
                          m_tree->indentation() * (index.parent().isValid() ? 2 : 1);
        QTextLayout layout;
        return {width, qCeil(layOut(layout, option, index, width)) + 2 * margin};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override
    {
        m_tree->style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, m_tree);
        QTextLayout layout;
        layOut(layout, option, index, option.rect.width());
        painter->setPen(option.palette.color(option.state.testFlag(QStyle::State_Selected)
                                                 ? QPalette::HighlightedText
                                                 : QPalette::Text));
        layout.draw(painter, option.rect.topLeft() + QPoint(margin, margin));
    }

private:
    static constexpr int margin = 4;

    /// Returns the height.
    static double layOut(QTextLayout& layout, const QStyleOptionViewItem& option,
                         const QModelIndex& index, int width)
    {
        QFont font = option.font;
        font.setBold(!index.parent().isValid());
        QTextOption wrapping;
        wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        layout.setText(index.data().toString());
        layout.setFont(font);
        layout.setTextOption(wrapping);
        layout.beginLayout();
        double height = 0;
        for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
            line.setLineWidth(std::max(width - 2 * margin, 40));
            line.setPosition({0, height});
            height += line.height();
        }
        layout.endLayout();
        return height;
    }

    QTreeView* m_tree;
};

} // namespace

ProblemTree::ProblemTree(QWidget* parent) : QTreeWidget(parent)
{
    setObjectName("problems");
    setAccessibleName(tr("Problems"));
    setHeaderHidden(true);
    setIndentation(14);
    setExpandsOnDoubleClick(false);
    setItemDelegate(new WrappingDelegate(this));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    connect(this, &QTreeWidget::itemClicked, this, &ProblemTree::choose);
    for (const auto signal : {&QTreeWidget::itemExpanded, &QTreeWidget::itemCollapsed})
        connect(this, signal, this, [this](QTreeWidgetItem* heading) {
            m_isOpen[m_problems.at(heading->data(0, placeRole).toULongLong()).kind] =
                heading->isExpanded();
        });
}

void ProblemTree::setProblems(std::vector<Problem> problems)
{
    constexpr std::ptrdiff_t mostOpenAtFirst = 3;
    clear();
    m_problems = std::move(problems);
    for (auto first = m_problems.begin(); first != m_problems.end();) {
        const auto last = std::ranges::upper_bound(m_problems, first->kind, {}, &Problem::kind);
        auto* heading = new QTreeWidgetItem(
            this, {tr("%1 (%L2)").arg(toQString(titleOf(first->kind))).arg(last - first)});
        heading->setData(0, placeRole, qlonglong{first - m_problems.begin()});
        showMore(heading);
        heading->setExpanded(
            m_isOpen.emplace(first->kind, last - first <= mostOpenAtFirst).first->second);
        first = last;
    }
}

void ProblemTree::showMore(QTreeWidgetItem* heading)
{
    const auto first = m_problems.begin() + heading->data(0, placeRole).toLongLong();
    const auto last = std::ranges::upper_bound(m_problems, first->kind, {}, &Problem::kind);
    auto next = first + heading->childCount();
    for (const auto end = next + std::min<std::ptrdiff_t>(last - next, problemsAtOnce); next != end;
         ++next) {
        auto* item = new QTreeWidgetItem(
            heading, {engineText(badInput(next->message, next->file.filename()).what())});
        item->setData(0, placeRole, qlonglong{next - m_problems.begin()});
    }
    if (next != last)
        heading->addChild(
            new QTreeWidgetItem({tr("Show more of the other %L1…").arg(last - next)}));
}

void ProblemTree::choose(QTreeWidgetItem* item)
{
    QTreeWidgetItem* heading = item->parent();
    if (!heading) {
        item->setExpanded(!item->isExpanded());
    } else if (const QVariant place = item->data(0, placeRole); place.isValid()) {
        emit chosen(m_problems.at(place.toULongLong()));
    } else {
        delete item;
        showMore(heading);
    }
}

void ProblemTree::keyPressEvent(QKeyEvent* event)
{
    if (currentItem() && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
        choose(currentItem());
    else
        QTreeWidget::keyPressEvent(event);
}

void ProblemTree::resizeEvent(QResizeEvent* event)
{
    QTreeWidget::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        scheduleDelayedItemsLayout();
}

} // namespace headroom::ui

#include "moc_problem_tree.cpp"
