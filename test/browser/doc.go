// Package browser tests the HTML pages in headless Chromium.
package browser
