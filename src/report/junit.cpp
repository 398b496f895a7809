#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "report/report.h"
#include "support/strings.h"

namespace gemmfuzz {

std::string render_junit(const Report& report) {
  constexpr std::array kTags = {"", "skipped", "failure", "error"};
  pugi::xml_document xml;
  pugi::xml_node suites = xml.append_child("testsuites");
  pugi::xml_node suite = suites.append_child("testsuite");
  suite.append_attribute("name") = escape_control_characters("gemmfuzz: " + report.title).c_str();
  for (pugi::xml_node node : {suites, suite}) {
    const auto count = [&](ReportItem::Status status) {
      return std::ranges::count(report.items, status, &ReportItem::status);
    };
    node.append_attribute("tests") = report.items.size();
    node.append_attribute("failures") = count(ReportItem::Status::bad);
    node.append_attribute("errors") = count(ReportItem::Status::broken);
    node.append_attribute("skipped") = count(ReportItem::Status::tolerated);
  }
  for (const ReportItem& item : report.items) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = item.section.c_str();
    test.append_attribute("name") = escape_control_characters(item.name).c_str();
    if (item.status == ReportItem::Status::good) continue;
    pugi::xml_node outcome = test.append_child(kTags[static_cast<std::size_t>(item.status)]);
    outcome.append_attribute("message") = escape_control_characters(item.summary).c_str();
    std::string text;
    for (const auto& [label, value] : item.details)
      text.append(label).append(": ").append(escape_control_characters(value)) += '\n';
    outcome.text() = text.c_str();
  }
  std::ostringstream out;
  xml.save(out, "  ");
  return out.str();
}

}  // namespace gemmfuzz
