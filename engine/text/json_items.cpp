#include "engine/text/json_items.h"

#include <algorithm>

namespace headroom {

Json& JsonItemBuilder::place()
{
    if (m_open.empty())
        return m_document;
    return m_open.back()->is_array() ? m_open.back()->emplace_back() : *m_member;
}

bool JsonItemBuilder::put(Json value)
{
    place() = std::move(value);
    return true;
}

bool JsonItemBuilder::start_object(std::size_t /*size*/)
{
    const bool isItem = !m_open.empty() && m_open.back()->is_array() &&
                        m_open.size() == (m_document.is_array() ? 1 : 2);
    m_open.push_back(isItem ? &m_item : &(place() = Json::object()));
    if (isItem)
        m_filled.clear();
    return true;
}

bool JsonItemBuilder::key(string_t& name)
{
    if (m_open.size() == 1)
        m_list = name;
    m_member = &m_open.back()->get_ref<Json::object_t&>()[name];
    if (m_open.back() == &m_item)
        m_filled.push_back(m_member);
    return true;
}

bool JsonItemBuilder::end_object()
{
    if (m_open.back() == &m_item) {
        std::ranges::sort(m_filled);
        std::erase_if(m_item.get_ref<Json::object_t&>(), [this](const auto& member) {
            return !std::ranges::binary_search(m_filled, &member.second);
        });
        m_take(m_list, m_item);
    }
    m_open.pop_back();
    return true;
}

bool JsonItemBuilder::start_array(std::size_t /*size*/)
{
    Json& list = place();
    if (list.is_array())
        list.clear();
    else
        list = Json::array();
    m_open.push_back(&list);
    return true;
}

bool JsonItemBuilder::end_array()
{
    m_open.pop_back();
    return true;
}

bool JsonItemBuilder::parse_error(std::size_t /*position*/, const std::string& /*token*/,
                                  const Json::exception& exception)
{
    m_error = describe(exception);
    return false;
}

} // namespace headroom
