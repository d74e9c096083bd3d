#pragma once

/* The page's style rules: light, dark, phone and print. Those of charts are in svg_style. */
extern const char html_style[];
