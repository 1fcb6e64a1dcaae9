<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented data: no organisation, activity or amount here is real. -->
<iati-organisations version="2.03" generated-datetime="2025-02-01T08:00:00Z">
  <iati-organisation xml:lang="en" default-currency="EUR" last-updated-datetime="2025-01-20T09:30:00Z">
    <organisation-identifier>XM-EXAMPLE-1</organisation-identifier>
    <name><narrative>Example Aid Agency</narrative></name>
    <reporting-org ref="XM-EXAMPLE-1" type="10"><narrative>Example Aid Agency</narrative></reporting-org>
    <total-budget status="2"><period-start iso-date="2024-01-01"/><period-end iso-date="2024-12-31"/><value value-date="2024-01-01">5200000</value></total-budget>
    <recipient-country-budget status="2"><recipient-country code="KE"/><period-start iso-date="2024-01-01"/><period-end iso-date="2024-12-31"/><value value-date="2024-01-01">1100000</value></recipient-country-budget>
  </iati-organisation>
</iati-organisations>
